"""The kinds of answer. Each owns its reading, reference, tolerance, messages and mistakes."""
