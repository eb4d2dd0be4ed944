"""What researchers do with their own data: check, clean and score."""
