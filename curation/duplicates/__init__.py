"""Which rows repeat, or hold, one another."""
