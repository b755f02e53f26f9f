"""Mixes and building."""
