"""Results laid out for people: terminal tables and HTML pages."""
