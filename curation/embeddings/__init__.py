"""Texts as vectors, and each one's nearest others. Both are kept on disk between commands."""
