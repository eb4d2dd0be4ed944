"""From stored bytes to blocks of lines."""
