"""A recipe's `[select]` table. Importing this loads nothing heavy."""

from typing import Annotated

import msgspec

_POOL, _LEAST_CHOICE = 10_000, 2


class SelectSettings(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    families: list[str] | None = None  # None means all of them.
    pool: Annotated[int, msgspec.Meta(ge=1)] = _POOL  # Train records to draw at random, and choose among.
    target: str | None = None  # A file of rows that the chosen ones should be like.
    model: str | None = None  # The sentence model.

    def selects_in(self, family: str) -> bool:
        return self.families is None or family in self.families

    def pool_for(self, asked: int) -> int:
        """The pool does not follow the count until it must, so that raising a count keeps the rows already chosen."""
        return max(self.pool, _LEAST_CHOICE * asked)
