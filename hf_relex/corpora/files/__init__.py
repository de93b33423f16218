"""Containers: from bytes to rows, each with the place where it was read. What a row means is up to `formats`."""
