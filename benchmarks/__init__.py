"""Measurements beside the peers. See docs/evidence.md and docs/speed.md."""
