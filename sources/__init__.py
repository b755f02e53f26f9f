"""The record type, and every way to read or write records."""
