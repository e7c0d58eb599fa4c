"""Three changes to the household clustering: a feature fewer, three components, six clusters."""
