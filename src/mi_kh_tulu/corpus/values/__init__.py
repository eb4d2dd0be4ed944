"""Every value of a row, and which of them are texts."""
