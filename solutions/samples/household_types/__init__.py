"""Model-written sample answers to household-types."""
