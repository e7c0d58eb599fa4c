"""The checks of `kmeans-by-hand`."""
