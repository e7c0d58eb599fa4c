"""Model-written answers to `pca`."""
