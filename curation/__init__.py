"""Build, leak-check and ablate the training data of decision models."""
