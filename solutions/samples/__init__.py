"""Model-written right and wrong answers, in a folder for each assignment."""
