from random import Random

from sources.family import About
from sources.public.asking import coin, is_it, pick_one
from sources.public.dataset import Dataset, Row
from sources.public.markup import from_treebank
from sources.record import Question

# Both in label order.
KINDS = {
    "abbreviation": "an abbreviation or what one stands for",
    "entity": "a thing, such as an animal, product, event or term",
    "description": "a definition, explanation or reason",
    "person": "a person or a group of people",
    "location": "a place",
    "number": "a number, date or amount",
}
_FINER = {
    "abbreviation": "the short form, what the short form stands for",
    "entity": "animal, part of the body, colour, creative work, currency, disease or medicine, event, food, "
    "musical instrument, language, letter, some other thing, plant, product, religion, sport, substance, symbol, "
    "technique, equivalent term, vehicle, word",
    "description": "definition, description, how it is done, reason",
    "person": "group or organisation, individual, title or job, description of a person",
    "location": "city, country, mountain, some other place, state or province",
    "number": "code, count, date, distance, price, rank, some other number, length of time, percentage, speed, "
    "temperature, size or volume, weight",
}
FINE = [(kind, name) for kind, names in _FINER.items() for name in names.split(", ")]
WHICH = (
    "What kind of answer does this question call for?",
    "What is the asker looking for?",
    "Choose the type of the expected answer.",
    "A correct reply to this would give what?",
)
WHETHER = ("Does this question ask for {}?", "Would the right answer be {}?", "Is the asker looking for {}?")


def ask(row: Row, rng: Random) -> dict[str, Question]:
    coarse, kind = list(KINDS)[row["coarse_label"]], rng.random()
    if kind < 0.15:
        return {"is_answer_type": is_it(rng, WHETHER, KINDS, coarse, coin(rng))}
    if kind < 0.25:
        parent, fine = FINE[row["fine_label"]]
        return {"finer_type": pick_one(rng, WHICH, {name: None for of, name in FINE if of == parent}, fine)}
    return {"answer_type": pick_one(rng, WHICH, KINDS, coarse)}


TREC = Dataset(
    About(
        "trec",
        "What kind of answer a question calls for",
        licence="None stated; cite the papers",
        credit="Li and Roth 2002; Hovy et al. 2001",
        origin="CogComp/trec",
        revision="65752bf53af25bc935a0dce92fb5b6c930728450",  # On refs/convert/parquet: the main branch is a script.
    ),
    ask,
    noun="question",
    label="coarse_label",
    others=("fine_label",),
    clean=from_treebank,
    sent=True,
)
