"""From a probe to a small decider: the layer to read, the export, and its answers."""

from pathlib import Path

DEPTH_BUDGET = 2000
DEPTH_FOLDER = Path("curated/depth")
EXPORT_FOLDER = Path("curated/decider")
