"""Model-written sample answers to `geodemographics`."""
