"""From a probe to a small decider: the export, and its answers."""
