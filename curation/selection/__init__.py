"""Which rows teach most: those that are clean, stand for many others, and are unlike the rows already kept."""
