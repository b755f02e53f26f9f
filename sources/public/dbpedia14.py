from random import Random

from sources.family import About
from sources.public.asking import coin, is_it, pick_one
from sources.public.dataset import Dataset, Row
from sources.public.markup import tidy
from sources.record import Question

# In label order: the class, how it is described, and the broad kind that it falls under.
_CLASSES = (
    ("company", "a business", "organisation"),
    ("educational institution", "a school, college or university", "organisation"),
    ("artist", "a musician, writer or other artist", "person"),
    ("athlete", "a sportsperson", "person"),
    ("office holder", "a politician or public official", "person"),
    ("means of transport", "a ship, aircraft, car or train", "vehicle"),
    ("building", "a building or other structure", "place"),
    ("natural place", "a river, lake, mountain or other landform", "place"),
    ("village", "a small settlement", "place"),
    ("animal", "a kind of animal", "living thing"),
    ("plant", "a kind of plant", "living thing"),
    ("album", "a music recording", "creative work"),
    ("film", "a motion picture", "creative work"),
    ("written work", "a book, journal or newspaper", "creative work"),
)
CLASSES = {name: phrase for name, phrase, _ in _CLASSES}
KINDS = dict.fromkeys(kind for _, _, kind in _CLASSES)
WHICH = (
    "What is the subject of this encyclopedia entry?",
    "Choose the category under which the entry belongs.",
    "What sort of thing is being described?",
    "Which heading of the index should list this article?",
)
WHETHER = ("Does this entry describe {}?", "Is the subject of the article {}?", "Is this text about {}?")


def ask(row: Row, rng: Random) -> dict[str, Question]:
    (name, _, broad), kind = _CLASSES[row["label"]], rng.random()
    if kind < 0.2:
        return {"is_category": is_it(rng, WHETHER, CLASSES, name, coin(rng))}
    if kind < 0.4:
        return {"kind": pick_one(rng, WHICH, KINDS, broad)}
    return {"category": pick_one(rng, WHICH, CLASSES, name)}


DBPEDIA14 = Dataset(
    About(
        "dbpedia14",
        "What an encyclopedia entry describes",
        licence="CC BY-SA 3.0 and GFDL",
        credit="Lehmann et al. 2015; Zhang, Zhao and LeCun 2015",
        origin="fancyzhx/dbpedia_14",
        revision="9abd46cf7fc8b4c64290f26993c540b92aa145ac",
    ),
    ask,
    noun="entry",
    text="content",
    clean=tidy,
)
