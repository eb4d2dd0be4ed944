"""Arguments and display only."""
