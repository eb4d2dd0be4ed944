"""Releases: recipes, building, verifying, the card and the Hub."""
