"""Rows in and out: readers, writers, downloads and filters."""
