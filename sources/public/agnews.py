from random import Random

from sources.family import About
from sources.public.asking import coin, is_it, pick_one
from sources.public.dataset import Dataset, Row
from sources.public.markup import from_news_feed
from sources.record import Question

TOPICS = {
    "world": "international affairs or politics",
    "sports": "sport",
    "business": "business or the economy",
    "science and technology": "science or technology",
}
WHICH = (
    "What is this news story mainly about?",
    "Which section of a newspaper would run this item?",
    "Choose the desk that should edit this report.",
    "File the article under one topic.",
)
WHETHER = (
    "Is this story mainly about {}?",
    "Would a reader who follows only {} want this item?",
    "Does the report belong in a digest on {}?",
)


def ask(row: Row, rng: Random) -> dict[str, Question]:
    topic, first = list(TOPICS)[row["label"]], coin(rng)
    return {
        "topic": pick_one(rng, WHICH, {name: f"News of {about}" for name, about in TOPICS.items()}, topic),
        "about_1": is_it(rng, WHETHER, TOPICS, topic, first),
        "about_2": is_it(rng, WHETHER, TOPICS, topic, not first),
    }


AGNEWS = Dataset(
    About(
        "agnews",
        "The topic of a news story",
        licence="Non-commercial use",
        credit="A. Gulli; Zhang, Zhao and LeCun 2015",
        origin="fancyzhx/ag_news",
        revision="eb185aade064a813bc0b7f42de02595523103ca4",
    ),
    ask,
    noun="article",
    clean=from_news_feed,
)
