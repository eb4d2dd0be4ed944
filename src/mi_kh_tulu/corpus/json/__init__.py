"""Parsing JSON, and finding the rows of a JSON file."""
