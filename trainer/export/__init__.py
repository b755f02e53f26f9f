"""Probes as a self-contained folder: merged, cut, and perhaps trimmed and quantised."""
