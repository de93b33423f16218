"""Scores as plain functions, with thin `evaluate` modules over them."""
