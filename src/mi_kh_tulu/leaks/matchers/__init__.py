"""The compiled searches behind the criteria."""
