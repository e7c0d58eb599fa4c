"""The checks of `pca`."""
