"""What the pages for marking written answers show and do."""
