"""What a caller asks of the trainer, and the same with every default filled in. Importing this loads no torch."""

import hashlib
from math import isfinite

import msgspec

from sources.errors import CurateError
from sources.record import Record

# Raise this with any change that trains different probes from the same setup, so that studies reuse no older run.
# Stored probes still open. A change to how they are read (prompts, heads) needs a new format version and a migration.
RECIPE = 3

CPU_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
GPU_MODEL = "Qwen/Qwen3.5-2B-Base"
HEADS = ("span", "pointer", "token")
PRECISIONS = ("bfloat16", "float32")
DEFAULT_WINDOW = 8192
SMALLEST_WINDOW = 32
DEFAULT_RANK, HIGHEST_RANK = 16, 256

_REFERENCE_RATE, _REFERENCE_WIDTH = 1e-4, 2048  # Known to train a 2B model well, in long runs too.
_HIGHEST_RATE = 2e-3
_SHORT_RUN = 4000  # Questions.


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """How to train. None means the default for this machine and model."""

    model: str | None = None
    layer: int | None = None
    head: str | None = None
    rank: int | None = None
    device: str | None = None
    max_tokens: int | None = None
    learning_rate: float | None = None
    precision: str | None = None


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    """Everything but the data and the seed that decides what a probe becomes."""

    model: str
    weights: str  # The Hub commit, or "sha256:..." for a folder.
    layer: int
    depth: int
    head: str
    device: str
    max_tokens: int
    learning_rate: float
    precision: str
    rank: int = DEFAULT_RANK
    short_run: int | None = None  # A run of more questions than this gets a lower rate. None if the user set the rate.
    question_as_yes: bool = False  # Whether the head reads the question in place of a "yes" that has no description.
    recipe: int = RECIPE

    @property
    def coded(self) -> bool:
        """Whether each option is shown with a code, which the model answers with."""
        return self.head == "token"

    def rate_for(self, questions: int) -> float:
        """The peak learning rate of a run. Noise adds up with the root of the steps, so the rate falls with it."""
        if self.short_run is None or questions <= self.short_run:
            return self.learning_rate
        return max(self.learning_rate * (self.short_run / questions) ** 0.5, min(self.learning_rate, _REFERENCE_RATE))

    @property
    def key(self) -> str:
        """A digest for caches. A moved model folder, or another GPU of the machine, keeps it."""
        identity = msgspec.structs.replace(self, model="", device=self.device.partition(":")[0])
        return hashlib.sha256(msgspec.json.encode(identity)).hexdigest()


class Job(msgspec.Struct, frozen=True):
    """One probe to train. The budget counts questions; None is one epoch."""

    name: str
    records: list[Record]
    seed: int = 0
    budget: int | None = None

    def __post_init__(self) -> None:
        if not self.records:
            raise CurateError(f"{self.name} has no records to train on.")
        if self.budget is not None and self.budget < 1:
            raise CurateError(f"The budget must be at least one question, not {self.budget}.")
        for number, record in enumerate(self.records, 1):
            for name, question in record.questions.items():
                if question.answer is None:
                    raise CurateError(f"{self.name}, record {number}: {name!r} has no label, which training needs.")

    @property
    def questions(self) -> int:
        return self.budget or sum(len(record.questions) for record in self.records)


def resolve(settings: Settings) -> Setup:
    """Check the settings and fill in the defaults. Reads the model's configuration, and loads no weights."""
    head = settings.head or HEADS[0]
    if head not in HEADS:
        raise CurateError(f"There is no head {head!r}. Choose {', '.join(HEADS[:-1])} or {HEADS[-1]}.")
    if settings.precision not in (None, *PRECISIONS):
        raise CurateError(f"There is no precision {settings.precision!r}. Choose {' or '.join(PRECISIONS)}.")
    rate = settings.learning_rate
    if rate is not None and not (isfinite(rate) and rate > 0):
        raise CurateError(f"The learning rate must be above zero, not {rate}.")
    rank = DEFAULT_RANK if settings.rank is None else settings.rank
    if not 1 <= rank <= HIGHEST_RANK:
        raise CurateError(f"The adapter's rank must be from 1 to {HIGHEST_RANK}, not {rank}.")

    from trainer import hardware
    from trainer.model import checkpoint

    device = hardware.choose_device(settings.device)
    model, weights = checkpoint.identify(settings.model or (CPU_MODEL if device == "cpu" else GPU_MODEL))
    config = checkpoint.read_config(model, weights)
    depth, window = config.num_hidden_layers, checkpoint.window(config) or settings.max_tokens or DEFAULT_WINDOW
    layer, max_tokens = settings.layer, settings.max_tokens
    decoder = checkpoint.is_decoder(config)
    if head == "token" and not decoder:
        raise CurateError(f"The token head needs a model that writes text, and {model} is an encoder. Use --head span.")
    if layer is None:  # A language model's output layer understands its last layer only.
        layer = max(1, round(depth * 2 / 3)) if decoder and head != "token" else depth
    if not 1 <= layer <= depth:
        raise CurateError(f"{model} has no layer {layer}. Choose one from 1 to {depth}.")
    if max_tokens is None:
        max_tokens = min(window, DEFAULT_WINDOW)
    if not SMALLEST_WINDOW <= max_tokens <= window:
        raise CurateError(f"{model} cannot read {max_tokens:,} tokens. Choose from {SMALLEST_WINDOW} to {window:,}.")
    return Setup(
        model=model,
        weights=weights,
        layer=layer,
        depth=depth,
        head=head,
        device=device,
        max_tokens=max_tokens,
        learning_rate=rate or _default_rate(config.hidden_size, decoder),
        precision=settings.precision or hardware.best_precision(device),
        rank=rank,
        short_run=None if rate else _SHORT_RUN,
        question_as_yes=head == "span" and not decoder,
    )


def _default_rate(width: int, decoder: bool) -> float:
    """Narrower torsos take larger steps: 1e-3 for an encoder of width 384, and for a decoder of width 576."""
    return round(min(_REFERENCE_RATE * (_REFERENCE_WIDTH / width) ** (1.8 if decoder else 1.4), _HIGHEST_RATE), 5)
