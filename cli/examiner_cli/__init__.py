"""The command line, which also wires the services together in one process."""
