"""Model-written sample answers to household-exercises."""
