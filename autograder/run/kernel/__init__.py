"""What runs in the student's process. Their code can change all of it, so none of it is trusted."""
