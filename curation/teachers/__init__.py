"""Models that label, rewrite and write rows, and the checks on what they give."""
