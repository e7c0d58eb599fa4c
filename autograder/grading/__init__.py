"""Drive the stages: one submission, a pool of workers, a whole class, and `verify`."""
