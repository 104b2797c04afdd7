"""Figures, tables, claims and the HTML page, all from stored results."""
