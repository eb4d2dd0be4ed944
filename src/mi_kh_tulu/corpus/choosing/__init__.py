"""Which one or two columns hold the sentences."""
