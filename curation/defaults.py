"""Where commands write when they are not told, so that they chain with no arguments."""

from pathlib import Path

BUILD = Path("curated/build")
STUDY = Path("curated/study")
DATA = Path("curated/data")
DEMO = Path("curated/demo")
DEPTH_FOLDER = Path("curated/depth")
EXPORT_FOLDER = Path("curated/decider")
REVIEW = Path("curated/review")

DEPTH_BUDGET = 2000
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
PORT = 8000
