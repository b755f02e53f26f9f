"""The stages of a recipe's `[review]` and `[select]`. Those that embed rows are loaded only if they are asked for."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from curation.build.recipe import Recipe
from curation.labels.corrections import Corrections
from curation.stages.corrections import Corrected
from curation.stages.stage import Stage
from sources.errors import CurateError
from sources.io.files import find_files
from sources.progress import Progress

_JUDGED = 10_000  # The fewest records of a family among which wrong labels are looked for, if it has so many.
_UNMATCHED_SHOWN = 5


class Choosing:
    def __init__(self, recipe: Recipe, names: Iterable[str], progress: Progress) -> None:
        self._recipe, self._progress = recipe, progress
        self._corrections = (
            Corrections(recipe.review.corrections) if recipe.review and recipe.review.corrections else None
        )
        self.corrected: dict[str, Corrected] = {}
        if self._corrections is not None:
            levels = {name: own.levels for name, own in recipe.own.items()}
            self.corrected = {name: Corrected(self._corrections, levels.get(name)) for name in names}
        if recipe.select and not any(map(recipe.select.selects_in, recipe.families)):
            raise CurateError("Selecting needs a count to keep. Give one, as in --rows 500 or --families tickets:500.")

    @property
    def files(self) -> list[Path]:
        target = self._recipe.select and self._recipe.select.target
        return [
            *([] if self._corrections is None else [self._corrections.path]),
            *(find_files(target) if target else []),
        ]

    def for_train(self, name: str, count: int | None, proven: bool) -> tuple[int | None, Sequence[Stage]]:
        """How many records to draw, and the stages that then choose among them. `proven` labels are not doubted."""
        review, select, whole = self._recipe.review, self._recipe.select, name in self._recipe.own
        if select and count is not None and select.selects_in(name):
            from curation.stages.select import Selected

            stage = Selected(count, self._target, select.model, self._progress, proven=proven)
            return None if whole else select.pool_for(count), [stage]
        if review and review.drops_in(name, proven):
            from curation.stages.wrong_labels import WithoutWrongLabels

            pool = None if whole or count is None else max(_JUDGED, 2 * count)
            return pool, [WithoutWrongLabels(review.model, self._progress)]
        return count, []

    def notes(self) -> Iterator[str]:
        """To be read once every row has been drawn."""
        if self._corrections is not None and (unmatched := self._corrections.unmatched):
            if len(unmatched) == len(self._corrections):
                raise CurateError(
                    f"No correction in {self._corrections.path} matches a row of this mix. "
                    "Name the same file and columns as you did for `curate review`."
                )
            yield f"{len(unmatched):,} corrections matched no row, such as {', '.join(unmatched[:_UNMATCHED_SHOWN])}."

    @cached_property
    def _target(self) -> list[str]:
        from curation.selection.selecting import read_target

        target = self._recipe.select and self._recipe.select.target
        return read_target(target, next(iter(self._recipe.own.values()), None)) if target else []
