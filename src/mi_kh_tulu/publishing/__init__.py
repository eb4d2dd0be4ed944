"""`push`: from a local release to one commit on the Hub."""
