"""The staff's pages: a whole week behind one link."""
