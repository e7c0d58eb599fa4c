"""Make the student version of an assignment, and hand it out."""
