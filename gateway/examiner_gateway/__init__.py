"""The gateway: the public API, the database, the job scheduler and the page."""
