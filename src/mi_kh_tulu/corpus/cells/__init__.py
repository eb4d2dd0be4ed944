"""Tables of cells: separators, quotes and headers."""
