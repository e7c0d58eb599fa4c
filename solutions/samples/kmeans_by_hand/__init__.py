"""Model-written answers to `kmeans-by-hand`."""
