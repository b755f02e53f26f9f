"""The whole job in a few minutes, with no dataset hub. The sample benchmark is original, and model-labelled."""
