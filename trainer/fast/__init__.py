"""Speed-ups that are applied to the plain model from outside, and leave its results as they were."""
