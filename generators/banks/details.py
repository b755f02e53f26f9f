"""Everyday things and one detail of each: the day of a meeting, the place of a tool, the owner of a job."""

from functools import cache

from generators.banks import bank
from generators.toolkit import Pen, Scene
from generators.toolkit.vocabulary import Words, common


@cache
def affairs() -> dict[str, Words]:
    kinds = bank("affairs").items()
    return {name: {"kind": kind, "items": items} for kind, settings in kinds for name, items in settings.items()}


def draw_detail(scene: Scene, size: int) -> tuple[str, list[str]]:
    """A detail that suits the scene's things, and different values for it."""
    detail = scene.pick(bank("details")["kinds"][scene.domain["kind"]])
    return detail, draw_values(scene, detail, size)


def draw_values(scene: Scene, detail: str, size: int) -> list[str]:
    return scene.sample(bank("details")["details"][detail].get("values") or common()["given_names"], size)


def clause(pen: Pen, detail: str, item: str, value: str) -> str:
    """Such as "the audit is due on Friday"."""
    return pen.say(bank("details")["details"][detail]["says"], item=item, value=value)


def question(pen: Pen, detail: str, item: str) -> str:
    """Such as "When is the audit due?"."""
    return pen.say(bank("details")["details"][detail]["asks"], item=item)
