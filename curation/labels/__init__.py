"""Which labels are wrong: each row is judged by the other rows, never by itself or its duplicates."""
