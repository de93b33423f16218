"""Formats: from one row, under the field names of `columns`, to the record shape. `validation` checks the result."""
