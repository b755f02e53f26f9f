"""A question as the torso reads it: tokens, and the spans of them that the head pools."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, product
from string import ascii_lowercase, ascii_uppercase
from typing import Any, TypeVar

from transformers import PreTrainedConfig, PreTrainedTokenizerBase

from sources.errors import CurateError
from sources.record import MAX_OPTIONS, Question, Record, as_text
from trainer.model.checkpoint import is_decoder
from trainer.settings import Setup

Tokens = tuple[int, ...]
Span = tuple[int, int]
Part = TypeVar("Part", str, Tokens)

CONTEXT_SPANS = 3  # The state, the instructions and the decide marker.
MOST_JOINT_OPTIONS = 16
NONE_OF_THESE = ("none of these", "none of the others", "something else", "no listed option fits")
_MOST_CHARACTERS_A_TOKEN = 32


@dataclass(frozen=True, slots=True)
class Item:
    """A tokenised question, cut to the window. Each part ends in its marker."""

    question: Question
    state: Tokens
    instructions: Tokens
    options: tuple[Tokens, ...]
    apart: bool  # Each option is a passage of its own, not part of the state's.
    cut: bool


@dataclass(frozen=True, slots=True)
class Passage:
    """Tokens that see each other and nothing else."""

    tokens: Tokens
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Prompt:
    """One showing of a question. Its passages' spans are the context spans, then one for each option."""

    passages: tuple[Passage, ...]
    target: Sequence[float]
    length: int
    question_as_yes: bool = False

    def read(self, numbers: Mapping[Passage, range]) -> list[int]:
        """The spans that the head reads, given the numbers of each passage's."""
        own = [number for passage in self.passages for number in numbers[passage]]
        if self.question_as_yes:
            # The word "yes" resembles no state. "Is it about sport?" resembles those for which the answer is yes.
            own[-1] = own[1]
        return own


class Prompter:
    """Tokenises each text once, and lays questions out for one torso."""

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        window: int,
        decoder: bool,
        coded: bool = False,
        question_as_yes: bool = False,
    ) -> None:
        """With `coded`, options are listed as "A. first", "B. second" and so on, for the token head."""
        self._tokenizer, self.window, self._decoder, self._question_as_yes = tokenizer, window, decoder, question_as_yes
        self._known: dict[str, Tokens] = {}
        self._shortened: set[str] = set()
        self._ids: dict[int, int] = {}  # One object for each id, which makes the cache a quarter of the size.
        if not decoder and None not in (tokenizer.cls_token_id, tokenizer.sep_token_id):
            separator: Tokens = (tokenizer.sep_token_id,)
            self._opening: Tokens = (tokenizer.cls_token_id,)
            self._state_end = self._instructions_end = self._decide = separator
            self._option_end = self._tokens(";")
        else:
            self._opening = self._tokens("State:") if tokenizer.bos_token_id is None else (tokenizer.bos_token_id,)
            self._state_end, self._instructions_end, self._option_end, self._decide = (
                self._tokens(marker) for marker in ("\nQuestion:", "\nOptions:", ";", "\nAnswer:")
            )
        self.codes = option_codes(tokenizer) if coded else ()
        self._labels: list[Tokens] = []
        if coded:
            self._option_end, stop = (), tuple(tokenizer.encode(".", add_special_tokens=False)[-1:])
            self._labels = [(*self._tokens("\n"), code, *stop) for code in self.codes]
        self.none_of_these = [self._tokens(text) + self._option_end for text in NONE_OF_THESE]

    @classmethod
    def of(cls, setup: Setup, tokenizer: PreTrainedTokenizerBase, config: PreTrainedConfig) -> "Prompter":
        return cls(tokenizer, setup.max_tokens, is_decoder(config), setup.coded, setup.question_as_yes)

    def items(self, records: Sequence[Record]) -> list[Item]:
        texts = [
            (state, as_text(question.instructions), _option_texts(question), question)
            for record in records
            for state in [as_text(record.state)]
            for question in record.questions.values()
        ]
        self._learn(text for state, instructions, options, _ in texts for text in (state, instructions, *options))
        return [self._item(*each) for each in texts]

    def prompt(self, item: Item, options: Sequence[Tokens], target: Sequence[float]) -> Prompt:
        """The item with these options, in this order."""
        if self._labels:
            options = [label + option for label, option in zip(self._labels, options, strict=False)]
        parts = (self._opening, item.state, item.instructions, *(() if item.apart else options), self._decide)
        ends = list(accumulate(map(len, parts)))
        # A decoder's first token soaks up attention and says nothing of the text.
        state, instructions, *inside, decide = zip([ends[0] * self._decoder, *ends[1:-1]], ends[1:], strict=True)
        passages = [Passage(tuple(chain.from_iterable(parts)), (state, instructions, decide, *inside))]
        if item.apart:
            start = len(self._opening)
            passages += [Passage(self._opening + each, ((start, start + len(each)),)) for each in options]
        length = sum(len(passage.tokens) for passage in passages)
        bare_yes = item.question.type == "noul" and item.question.options["true"] is None
        return Prompt(tuple(passages), target, length, self._question_as_yes and bare_yes)

    def _item(self, state: str, instructions: str, options: list[str], question: Question) -> Item:
        cut = not self._shortened.isdisjoint((state, instructions, *options))
        shown = [self._known[text] + self._option_end for text in options]
        room = self.window - len(self._opening) - len(self._decide)
        listed = sum(map(len, shown))
        apart = listed > room // 2 or (not self._decoder and len(shown) > MOST_JOINT_OPTIONS)
        if self._labels:
            fitted = self._fit_coded(shown, room)
            cut, apart, shown = cut or fitted != shown, False, fitted
            room -= sum(map(len, shown + self._labels[: len(shown)]))
        elif apart:
            cut |= max(map(len, shown)) > room
            shown = [_ends(option, room) for option in shown]
        else:
            room -= listed
        read, asked = self._known[state] + self._state_end, self._known[instructions] + self._instructions_end
        cut |= len(read) + len(asked) > room
        asked = _ends(asked, max(room // 2, room - len(read)))
        return Item(question, _ends(read, room - len(asked)), asked, tuple(shown), apart, cut)

    def _fit_coded(self, options: list[Tokens], room: int) -> list[Tokens]:
        """A code stands for its option only where both are read together, so long options are shortened to fit."""
        spare = room * 3 // 4 - len(options) * len(self._labels[0])
        if len(options) > len(self.codes) or spare < len(options):
            raise CurateError(
                f"The token head cannot show this model {len(options)} options: its tokenizer has {len(self.codes)} "
                f"codes, and it reads {self.window:,} tokens. Use --head span."
            )
        if sum(map(len, options)) <= spare:
            return options
        return [_ends(option, spare // len(options)) for option in options]

    def _tokens(self, text: str) -> Tokens:
        self._learn([text])
        return self._known[text]

    def _learn(self, texts: Iterable[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        most = self.window * _MOST_CHARACTERS_A_TOKEN  # Spares tokenising megabytes that cannot be read anyway.
        self._shortened.update(text for text in new if len(text) > most)
        for start in range(0, len(new), 1024):
            batch = new[start : start + 1024]
            # Words take the space that they would have in running text; markers do not.
            spaced = [_ends(text, most) if text[:1] in "\n;" else " " + _ends(text, most) for text in batch]
            # A marker spelled out in a user's text stays text.
            encoded = self._tokenizer(spaced, add_special_tokens=False, split_special_tokens=True, verbose=False)
            for text, ids in zip(batch, encoded["input_ids"], strict=True):
                self._known[text] = tuple(map(self._ids.setdefault, ids, ids))


@lru_cache(maxsize=1)
def option_codes(tokenizer: PreTrainedTokenizerBase) -> Tokens:
    """A token for each place in a list of options: A to Z, then those pairs of letters that are one token."""
    pairs = chain(product(ascii_uppercase, repeat=2), product(ascii_uppercase, ascii_lowercase))
    names = [*ascii_uppercase, *map("".join, pairs)]
    last = [ids[-1] for ids in tokenizer([f" {name}" for name in names], add_special_tokens=False)["input_ids"]]
    whole = (token for name, token in zip(names, last, strict=True) if str(tokenizer.decode(token)).strip() == name)
    return tuple(whole)[:MAX_OPTIONS]


def _option_texts(question: Question) -> list[str]:
    return [_option_text(question.type, key, description) for key, description in question.options.items()]


def _option_text(kind: str, key: str, description: Any) -> str:
    name = {"false": "no", "true": "yes"}[key] if kind == "noul" else key.replace("_", " ")
    if description is None:
        return name
    return as_text(description) if kind == "score" else f"{name}: {as_text(description)}"


def _ends(whole: Part, most: int) -> Part:
    """The start and the end of something too long: a document's terms come first and its case last."""
    return whole if len(whole) <= most else whole[: most // 2] + whole[len(whole) - (most + 1) // 2 :]
