"""The checks of `geodemographics`."""
