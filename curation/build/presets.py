"""Named mixes, as train records by family. They match the published sets' composition, not their rows."""

from sources.public import DATASETS

DEFAULT = "decision-v7"
DEFAULT_ROWS = 1000

_DECISION_V7 = dict.fromkeys(DATASETS, DEFAULT_ROWS) | {"policy": 896, "rules": 1680}
# 8,000 questions: an agnews record has three, and a yelp record two.
_8K = {
    "agnews": 596, "amazon": 466, "banking77": 635, "boolq": 608, "dbpedia14": 611, "imdb": 611, "mnli": 646,
    "rules": 992, "sst5": 479, "yelp": 582,
}  # fmt: skip
# 10,000 records. Sentiment is kept small, and so is handbook, whose records are ten times as long as the others.
_SKILLS = {
    "agnews": 200, "amazon": 150, "banking77": 600, "boolq": 200, "dbpedia14": 180, "imdb": 150, "mnli": 200,
    "sst5": 150, "trec": 420, "yelp": 150,
    "authority": 800, "evidence": 800, "handbook": 400, "judge": 800, "lookup": 800, "policy": 800,
    "probability": 800, "routing": 800, "rules": 800, "selection": 800,
}  # fmt: skip

PRESETS = {"decision-v7": _DECISION_V7, "8k": _8K, "9.9k": _8K | {"trec": 1000, "policy": 896}, "skills": _SKILLS}


def usual_rows(family: str) -> int:
    return _DECISION_V7.get(family, DEFAULT_ROWS)
