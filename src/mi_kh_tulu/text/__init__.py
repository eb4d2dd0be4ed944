"""The three forms of a sentence: cleaned text, key and folded key. Knows nothing of files."""
