"""Merging triples into a knowledge graph, and writing it."""
