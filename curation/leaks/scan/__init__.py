"""The compiled scan: from JSON lines and a benchmark's tables to matches. It imports nothing from the folder above."""
