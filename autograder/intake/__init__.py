"""Bring submissions into `submitted/`, and read them from there without trusting them."""
