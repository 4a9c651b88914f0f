"""Measurements beside the peers. See docs/results.md."""
