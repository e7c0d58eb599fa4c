"""The reference solution, the hidden checks and the sample answers. For staff only."""
