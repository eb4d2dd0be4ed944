"""Leak criteria, their matchers and the scan. Knows nothing of files or releases."""
