"""A web page and an HTTP API for one model."""
