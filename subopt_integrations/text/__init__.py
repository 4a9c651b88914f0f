"""Turns texts into a set function, and picks back into texts. Knows no framework."""
