"""Find where the two sides of a corpus have slipped against each other."""
