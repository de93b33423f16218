"""Labelled texts: reading, writing, checking and aligning them."""
