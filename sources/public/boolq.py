from random import Random

from sources.family import About
from sources.public.asking import pick_one
from sources.public.dataset import Dataset, Row
from sources.public.markup import from_tex_quotes
from sources.record import Noul, Question

WHETHER = ("{}?", "{}? Go by the passage.", "Answer from the text. {}?", 'A reader asks: "{}?"')
WHICH = ('How does the passage answer "{}?"', 'Someone searched for "{}". What should they be told?')


def ask(row: Row, rng: Random) -> dict[str, Question]:
    question = row["question"].strip().rstrip("?")
    question = question[:1].upper() + question[1:]
    if rng.random() < 0.85:
        return {"answer": Noul(instructions=rng.choice(WHETHER).format(question), label=bool(row["answer"]))}
    replies = {"yes": "The passage shows that it is so", "no": "The passage shows that it is not so"}
    wordings = [wording.format(question) for wording in WHICH]
    return {"reply": pick_one(rng, wordings, replies, "yes" if row["answer"] else "no")}


BOOLQ = Dataset(
    About(
        "boolq",
        "A yes or no question about a passage",
        licence="CC BY-SA 3.0",
        credit="Clark et al. 2019",
        origin="google/boolq",
        revision="35b264d03638db9f4ce671b711558bf7ff0f80d5",
    ),
    ask,
    noun="passage",
    text="passage",
    label="answer",
    others=("question",),
    held_out="validation",
    clean=from_tex_quotes,
)
