"""Drive the stages: one submission, a pool of workers, and a whole class."""
