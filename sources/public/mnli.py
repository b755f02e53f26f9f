from random import Random

from sources.family import About
from sources.public.asking import pick_one
from sources.public.dataset import Dataset, Row
from sources.public.markup import from_html
from sources.record import Noul, Question

RELATIONS = {
    "follows": "The text shows that the claim is true",
    "left open": "The text does not settle the claim",
    "contradicted": "The text shows that the claim is false",
}
WHICH = (
    'How does this claim stand to the text? "{}"',
    'Take the text as true, and judge this statement: "{}"',
    'Claim: "{}" What does the passage say of it?',
)
WHETHER = {
    "follows": ('Does it follow from the text that "{}"?', 'Is this claim backed by the passage? "{}"'),
    "contradicted": ('Does the text contradict "{}"?', 'Does the passage rule this out? "{}"'),
}


def ask(row: Row, rng: Random) -> dict[str, Question]:
    relation, claim = list(RELATIONS)[row["label"]], from_html(row["hypothesis"])
    if rng.random() < 0.7:
        return {"relation": pick_one(rng, [wording.format(claim) for wording in WHICH], RELATIONS, relation)}
    # Its own relation is asked three times in four, which makes yes as common as no.
    asked = rng.choices(list(WHETHER), [3 if name == relation else 1 for name in WHETHER])[0]
    return {asked: Noul(instructions=rng.choice(WHETHER[asked]).format(claim), label=relation == asked)}


MNLI = Dataset(
    About(
        "mnli",
        "Whether a claim follows from a text",
        licence="OANC licence and Creative Commons licences, by genre",
        credit="Williams, Nangia and Bowman 2018",
        origin="nyu-mll/multi_nli",
        revision="da70db2af9d09693783c3320c4249840212ee221",
    ),
    ask,
    noun="text",
    text="premise",
    others=("hypothesis",),
    held_out="validation_matched",
    clean=from_html,
)
