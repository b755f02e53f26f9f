"""What a family is written with. docs/families.md walks through one."""

from generators.toolkit.dice import Dice
from generators.toolkit.generator import Answer, Draft, Generator, Redraw, Scene
from generators.toolkit.grammar import capital, count, listing, ordinal, plural, spelled
from generators.toolkit.layouts import LAYOUTS, Block, Field, Fields, Message, Messages, Rows, Text, lay_out
from generators.toolkit.pen import Pen

__all__ = [
    "LAYOUTS", "Answer", "Block", "Dice", "Draft", "Field", "Fields", "Generator", "Message", "Messages", "Pen",
    "Redraw", "Rows", "Scene", "Text", "capital", "count", "lay_out", "listing", "ordinal", "plural", "spelled",
]  # fmt: skip
