"""`curate build`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from curation import defaults
from curation.build.build import Build, Builder
from curation.build.recipe import Recipe, make_recipe
from curation.report.build_card import card
from curation.stages.guard import guarded_against
from curation.stages.rewrite import Rewriter
from curation.teachers.session import Session
from curation.teachers.settings import Limits
from sources.io.memory import Data
from sources.progress import Progress, silent


def build_mix(
    recipe: Recipe | str | Sequence[str] | Mapping[str, float] = (),
    out: Path | str = defaults.BUILD,
    benchmarks: Data = None,
    guard: bool = True,
    data_dir: Path | str | None = None,
    progress: Progress = silent,
    *,
    only_benchmarks: Data = None,
    limits: Limits | None = None,
    key_env: str | None = None,
    reader_key_env: str | None = None,
) -> Build:
    """Build a mix from a `Recipe`, or from families named as on the command line ("trec:2000,policy").

    `benchmarks` add to the default guard, and `only_benchmarks` replace it. The rest is for a recipe that rewrites.
    """
    recipe = recipe if isinstance(recipe, Recipe) else make_recipe(recipe)
    progress("Reading the sources", 0, None)
    guarded = guarded_against(guard, benchmarks, only_benchmarks, data_dir)
    with Session(limits, progress) as session:
        rewriter = Rewriter(recipe.rewrite, session, key_env, reader_key_env) if recipe.rewrite else None
        builder = Builder(recipe, guarded, Path(data_dir) if data_dir else None, rewriter, progress)
        built = builder.rehearse() if session.limits.dry_run else builder.write(Path(out), card)
    return replace(built, usage=session.usage if rewriter else None)
