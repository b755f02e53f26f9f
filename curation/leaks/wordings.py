"""Other forms in which an item turns up: its stem alone or with its options, its prose alone, and its code alone.

The rules are general ones about lines and comments, so they need not know the language.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, repeat
from string import ascii_uppercase

# Where one text holds a question and then its answer or options.
_AFTER_STEM = re.compile(r"[\n.?!](?: ?(?:Answer|Solution|A|(Options|Choices)):|(?<=\n)(\(?A[.)] )|( \(A\) ))")
_STEM_ENDS = "Answer:", "Solution:", "A:", "Options:", "Choices:"
_LETTER = re.compile(r"^\(?[A-Ja-j][.)]\s*")
_LABEL = re.compile(r"^(?:Question|Problem|Q):\s*")

# Each search stops at the next opening, so that openings with no end cost no more than one reading.
_DRAWING = re.compile(
    r"\[asy\](?:(?!\[asy\]).)*?\[/asy\]|<svg\b(?:(?!<svg).)*?</svg>|<img\b[^<>]*>|!\[[^\[\]]*\]\([^()]*\)"
    r"|\\begin\{(asy|tikzpicture|picture|pspicture|figure|tabular)\}(?:(?!\\begin\{\1).)*?\\end\{\1\}",
    re.DOTALL,
)
_FENCED = re.compile(r"```[\w+#-]*(.*?)```|<(pre|code)\b[^<>]*>((?:(?!<\2).)*?)</\2>", re.DOTALL)
_COMMENT = re.compile(
    r'"""(.*?)(?:"""|\Z)|\'\'\'(.*?)(?:\'\'\'|\Z)|/\*(.*?)(?:\*/|\Z)|\(\*\s(.*?)(?:\*\)|\Z)'
    r"|((?:^[ \t]*(?:#(?!include)|//|--|;;|%).*?(?:\n|\Z))+)",
    re.DOTALL | re.MULTILINE,
)
_COMMENT_MARK = re.compile(r"^[ \t]*(?:[#/;%*!]+|--+)?[ \t]*", re.MULTILINE)
# A line that only code would have.
_CODE = re.compile(
    r"""^[ \t]*+(?:
        (?:def|fn|func|fun|function|sub|class|struct|impl)\ [\w.(][^\n]*(?:[:{)]|\)[ \w<>\[\],-]+)[ \t]*$
      | (?:for|while|if|elif|foreach|switch)\b[^\n(\[=<>]*+[(\[=<>][^\n]*(?:[:{]|\ do|\ then)[ \t]*$
      | return\b[^\n(\[;]*+[(\[;][^\n.]*+(?:\.\w[^\n.]*+)*+$
      | (?<=[ \t])return\ \w+;?[ \t]*$
      | (?:\#include|>>>|assert\ \w+\(|\(def\w*\ )
      | (?i:select\ [^\n(,*.]*+[(,*.][^\n]*\sfrom\s)
      | \w+\ ::\ [^\n]*->
      | [^\n]*\)[^\n()$\\]{0,60}\{[ \t]*$
      | [^\n$\\{]*+\{(?>[^\n]*?\breturn\b)[^\n}]*+\}
    )""",
    re.MULTILINE | re.VERBOSE,
)
# Nearly every such line has one of these, which are far quicker to look for.
_CODE_HINTS = "return", "def", "{\n", "\r", ":\n", ">>>", "assert ", " do\n", "LECT ", "select ", " :: ", "#"
_EXAMPLE = re.compile(
    r">>>|(?:for )?(?:examples?|e\.g\.?|sample \w+|input|output)\W*\d*\s*(?::|$)|@\w|:(?:param|r?type|return)"
    r"|(?:assert )?\(?[\w.]+ ?\(.*\)\W*(?:$|=|-+>|➞|#|should|returns?\b)|.*[)\]] *(?:==+>?|=>|-+>|➞)",
    re.IGNORECASE,
)
_STATEMENT = re.compile(r"[;{}]$|^(?:import|from|using|package|use|return) |^[\w.\[\], ]+ [-+*/:]?= |^\S+$|^[^ ]+\(")
_PROSE = re.compile(r"(?:[^\W\d_]+,? ){4}[^={};]*(?<!\):)|")
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_LEAD_CHARACTERS, _TASK_COMMENTS = 60, 2


def split_stem(text: str) -> tuple[str, bool]:
    """The question before the answer or options that share its text, if any, and whether they are options."""
    if not ("\nA" in text or "A)" in text or (":" in text and any(map(text.__contains__, _STEM_ENDS)))):
        return "", False
    found = _AFTER_STEM.search(text)
    return (_LABEL.sub("", text[: found.start() + 1].strip()), bool(found.lastindex)) if found else ("", False)


def with_options(stem: str, options: Sequence[str]) -> list[str]:
    """As they are usually written out: bare, lettered and numbered."""
    numbers = [f"{number}. " for number in range(1, len(options) + 1)]
    return [_labelled(stem, options, repeat("")), lettered(stem, options), _labelled(stem, options, numbers)]


def lettered(stem: str, options: Sequence[str]) -> str:
    return _labelled(stem, options, (f"{letter}. " for letter in cycle(ascii_uppercase)))


def _labelled(stem: str, options: Sequence[str], labels: Iterable[str]) -> str:
    return "\n".join([stem, *(label + _LETTER.sub("", option) for option, label in zip(options, labels, strict=False))])


def prose_of(text: str, with_code: bool) -> Iterator[tuple[str, bool]]:
    """The prose of a text that also has code or a drawing. With each piece, whether it is what the item asks."""
    rest = _undrawn(text)
    if "```" in rest or "</" in rest:
        for code in _fenced(rest):
            yield from _comments(code)
        rest = _FENCED.sub(lambda found: "\n" if "\n" in found[0] else found[0], rest)
    if with_code and "\n" in rest and has_code(rest):
        yield from _comments(rest)
        lines = (line.strip() for line in _COMMENT.sub("\n", rest).splitlines())
        rest = "\n".join(
            line for line in lines if not (_CODE.match(line) or _STATEMENT.search(line) or _EXAMPLE.match(line))
        )
        if len(rest) < _LEAD_CHARACTERS and not text.startswith(rest[:1].upper()):
            return
    if rest != text:
        yield rest.strip(), True


def code_of(text: str) -> list[str]:
    """The blocks of a text that has code."""
    if blocks := list(filter(has_code, _fenced(text))):
        return blocks
    lines = _undrawn(text).splitlines()
    kept = [number for number, line in enumerate(lines) if not _PROSE.fullmatch(line)] or [0]
    return ["\n".join(lines[kept[0] : kept[-1] + 1])]


def _undrawn(text: str) -> str:
    return _DRAWING.sub("\n", text) if "[asy]" in text or "\\begin" in text or "<" in text or "![" in text else text


def has_code(text: str) -> bool:
    if not ("(" in text or "=" in text or "[" in text or "->" in text):
        return False
    return (any(map(text.__contains__, _CODE_HINTS)) or text[-1] in "{:") and _CODE.search(text) is not None


def _fenced(text: str) -> list[str]:
    return [found[1] or found[3] or "" for found in _FENCED.finditer(text)]


def _comments(code: str) -> Iterator[tuple[str, bool]]:
    """Each comment's prose up to its first example, the first paragraph of that, and all of it but the examples."""
    comments = [_COMMENT_MARK.sub("", found[found.lastindex or 0]).strip() for found in _COMMENT.finditer(code)]
    longest = max(comments, key=len, default="")
    # Of a whole file's comments, the task is the last or the longest. The others belong to the code.
    for comment in dict.fromkeys([longest, *comments[-_TASK_COMMENTS:]]):
        lines = comment.splitlines()
        examples = [number for number, line in enumerate(lines) if _EXAMPLE.match(line)]
        lead = "\n".join(lines[: examples[0]] if examples else lines).strip()
        yield lead, len(lead) >= _LEAD_CHARACTERS or comment == longest
        if len(paragraph := _PARAGRAPH_END.split(lead, 1)[0]) >= _LEAD_CHARACTERS:
            yield paragraph, True
        later = [
            line for line in lines[len(lead.splitlines()) :] if not (_EXAMPLE.match(line) or _STATEMENT.search(line))
        ]
        if sum(map(len, later)) > len(lead) // 2:
            yield "\n".join([lead, *later]).strip(), not lead
