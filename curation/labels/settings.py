"""A recipe's `[review]` table. Importing this loads nothing heavy."""

import msgspec


class ReviewSettings(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    corrections: str | None = None  # A CSV that `curate review` wrote and a person filled in.
    drop_flagged: bool | list[str] = False  # In train: of every family whose labels code did not prove, or of these.
    model: str | None = None  # The sentence model.

    def drops_in(self, family: str, generated: bool) -> bool:
        return (
            family in self.drop_flagged if isinstance(self.drop_flagged, list) else self.drop_flagged and not generated
        )
