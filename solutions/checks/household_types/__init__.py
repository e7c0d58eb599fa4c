"""From the raw survey to four household types, and what may be said about them."""
