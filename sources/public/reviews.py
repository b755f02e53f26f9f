"""The four datasets of reviews, whose labels support the same questions."""

from random import Random

from sources.family import About
from sources.public.asking import coin, pick_one
from sources.public.dataset import Dataset, Row
from sources.public.markup import from_escapes, from_html, from_treebank
from sources.record import Noul, Question, Score

STARS = ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]
FEELINGS = ["very negative", "negative", "mixed or neutral", "positive", "very positive"]
VERDICTS = ["terrible", "poor", "middling", "good", "excellent"]
HOW_MANY_STARS = ("How many stars did the reviewer give the {}?", "Estimate the rating that came with this review.")
HOW_GOOD = (
    ("How does the writer feel about the {}?", FEELINGS),
    ("Rate the tone of this review.", FEELINGS),
    ("In the reviewer's opinion, how good is the {}?", VERDICTS),
)
LIKED = ("Did the reviewer like the {}?", "Is this a favourable review?", "Would the writer recommend the {}?")
DISLIKED = ("Was the reviewer disappointed by the {}?", "Is this a bad review?", "Is the writer unhappy with the {}?")
WHICH_TONE = ("What is the tone of this review?", "Which pile does this review go on?", "Sum up the writer's verdict.")
TONES = {"negative": "Mostly complaint", "mixed": "Lukewarm, or both for and against", "positive": "Mostly praise"}
_MIDDLE = 2  # Three stars of five is neither a yes nor a no.


def _rating(rng: Random, subject: str, level: int, starred: bool = True) -> Score:
    wording, levels = (rng.choice(HOW_MANY_STARS), STARS) if starred and coin(rng) else rng.choice(HOW_GOOD)
    return Score(instructions=wording.format(subject), criteria=list(levels), label=level)


def _verdict(rng: Random, subject: str, liked: bool) -> Noul:
    wordings, label = (LIKED, liked) if coin(rng) else (DISLIKED, not liked)
    return Noul(instructions=rng.choice(wordings).format(subject), label=label)


def _one_of_five(rng: Random, subject: str, level: int, starred: bool) -> dict[str, Question]:
    kind = rng.random()
    if kind < 0.2 and level != _MIDDLE:
        return {"verdict": _verdict(rng, subject, liked=level > _MIDDLE)}
    if 0.2 <= kind < 0.35:
        return {"tone": pick_one(rng, WHICH_TONE, TONES, list(TONES)[(level >= 2) + (level > 2)])}
    return {"rating": _rating(rng, subject, level, starred)}


def ask_amazon(row: Row, rng: Random) -> dict[str, Question]:
    return _one_of_five(rng, "product", row["label"], starred=True)


def ask_sst5(row: Row, rng: Random) -> dict[str, Question]:
    return _one_of_five(rng, "film", row["label"], starred=False)


def ask_yelp(row: Row, rng: Random) -> dict[str, Question]:
    level = row["label"]
    rating: dict[str, Question] = {"rating": _rating(rng, "business", level)}
    return rating if level == _MIDDLE else rating | {"verdict": _verdict(rng, "business", liked=level > _MIDDLE)}


def ask_imdb(row: Row, rng: Random) -> dict[str, Question]:
    liked = row["label"] == 1
    if rng.random() < 0.7:
        return {"verdict": _verdict(rng, "film", liked)}
    tones = {tone: TONES[tone] for tone in ("negative", "positive")}
    return {"tone": pick_one(rng, WHICH_TONE, tones, "positive" if liked else "negative")}


AMAZON = Dataset(
    About(
        "amazon",
        "The rating behind a product review",
        licence="Amazon's licence for non-commercial research",
        credit="Keung et al. 2020",
        origin="SetFit/amazon_reviews_multi_en",
        revision="ec73b665e4be0f567b69d39425355401cfe0d29b",
    ),
    ask_amazon,
    noun="review",
    clean=from_html,
    sent=True,
)
IMDB = Dataset(
    About(
        "imdb",
        "Whether a film review is favourable",
        licence="None stated; cite the paper",
        credit="Maas et al. 2011",
        origin="stanfordnlp/imdb",
        revision="e6281661ce1c48d982bc483cf8a173c1bbeb5d31",
    ),
    ask_imdb,
    noun="review",
    clean=from_html,
)
SST5 = Dataset(
    About(
        "sst5",
        "The sentiment of a sentence about a film",
        licence="None stated; cite the paper",
        credit="Socher et al. 2013",
        origin="SetFit/sst5",
        revision="e51bdcd8cd3a30da231967c1a249ba59361279a3",
    ),
    ask_sst5,
    noun="review",
    clean=from_treebank,
)
YELP = Dataset(
    About(
        "yelp",
        "The rating behind a review of a business",
        licence="Yelp's dataset terms (academic use)",
        credit="Yelp; Zhang, Zhao and LeCun 2015",
        origin="Yelp/yelp_review_full",
        revision="c1f9ee939b7d05667af864ee1cb066393154bf85",
    ),
    ask_yelp,
    noun="review",
    clean=from_escapes,
    sent=True,
)
