"""Build, leak-check and ablate the training data of decision models.

Each command is one function here. A name is imported when it is first used, so that start-up stays quick.
"""

from importlib import import_module
from typing import Any

from curation.shadowing import shadowed

_HOMES = {
    "build_mix": "curation.api.build",
    "make_recipe": "curation.build.recipe",
    "Recipe": "curation.build.recipe",
    "fetch": "curation.build.fetch",
    "list_families": "curation.families",
    "dedup": "curation.duplicates.corpus.run",
    "inspect": "curation.audit.audit",
    "review": "curation.api.review",
    "select": "curation.api.select",
    "convert": "curation.conversion",
    "leak_check": "curation.leaks",
    "train_probe": "curation.api.train_probe",
    "ablate": "curation.api.ablate",
    "search": "curation.api.search",
    "depth": "curation.api.depth",
    "export": "curation.api.export",
    "decide": "curation.api.decide",
    "serve": "curation.deciders.serving.server",
    "Decider": "curation.deciders.deciding",
    "label": "curation.api.label",
    "write": "curation.api.write",
    "Teacher": "curation.teachers.settings",
    "Limits": "curation.teachers.settings",
    "Rewrite": "curation.teachers.settings",
    "open_study": "curation.studies.finished",
    "demo_steps": "curation.demo.tour",
    "CurateError": "sources.errors",
    "Own": "sources.own",
    "Table": "sources.formats.table",
    "Record": "sources.record",
    "open_mix": "sources.mix",
    "read_records": "sources.formats.kev",
    "write_records": "sources.formats.kev",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'curation' has no attribute {name!r}")
    try:
        return getattr(import_module(_HOMES[name]), name)
    except ImportError as error:
        if message := shadowed(error):
            raise ImportError(message) from None
        raise


def __dir__() -> list[str]:
    return __all__
