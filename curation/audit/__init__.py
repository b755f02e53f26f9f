"""What is wrong with a set of records, found before anyone trains on it."""
