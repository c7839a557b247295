"""Jobs, from the queue to the child process that does the work."""
