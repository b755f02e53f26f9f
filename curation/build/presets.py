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
# 10,000 records. About three fifths of the questions are public. docs/findings.md has what this mix gains and loses.
_SKILLS = {
    "agnews": 310, "amazon": 740, "banking77": 680, "boolq": 450, "dbpedia14": 600, "imdb": 680, "mnli": 480,
    "sst5": 480, "trec": 830, "yelp": 450,
    "attribution": 1000, "format": 150, "inference": 250, "policy": 150, "rubric": 150, "rules": 50, "stated": 150,
    "support": 950, "tools": 900, "unstated": 550,
}  # fmt: skip

PRESETS = {"decision-v7": _DECISION_V7, "8k": _8K, "9.9k": _8K | {"trec": 1000, "policy": 896}, "skills": _SKILLS}


def usual_rows(family: str) -> int:
    return _DECISION_V7.get(family, DEFAULT_ROWS)
