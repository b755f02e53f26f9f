"""What a family is written with. docs/families.md walks through one."""

from generators.toolkit.dice import Dice
from generators.toolkit.generator import EVERY_NOVELTY, Answer, Draft, Generator, Redraw, Scene
from generators.toolkit.grammar import capital, count, listing, ordinal, plural, spelled
from generators.toolkit.ladder import Ladder
from generators.toolkit.layouts import LAYOUTS, Block, Field, Fields, Message, Messages, Rows, Text, lay_out
from generators.toolkit.levels import Level
from generators.toolkit.pen import Pen
from generators.toolkit.short import Short

__all__ = [
    "EVERY_NOVELTY", "LAYOUTS", "Answer", "Block", "Dice", "Draft", "Field", "Fields", "Generator", "Ladder", "Level",
    "Message", "Messages", "Pen", "Redraw", "Rows", "Scene", "Short", "Text", "capital", "count", "lay_out", "listing",
    "ordinal", "plural", "spelled",
]  # fmt: skip
