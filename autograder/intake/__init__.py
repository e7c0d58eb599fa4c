"""Bring submissions into `submitted/`, from downloads and the exchange."""
