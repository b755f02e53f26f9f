"""Undo what scraping and tokenising did to the public datasets' texts."""

import html
import re

_TAG = re.compile(r"</?(?:a|b|br|em|font|h\d|hr|i|img|li|nobr|p|span|strong|u|ul)\b[^<>]*>", re.IGNORECASE)
# Windows punctuation that was read as Latin-1, and so became control characters.
_WINDOWS = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
_ESCAPES = {"n": "\n", "r": "", "t": " ", '"': '"'}


def tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.translate(_WINDOWS).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def from_html(text: str) -> str:
    text = re.sub(r"<br ?/?>", "\n", text, flags=re.IGNORECASE)
    # Without the semicolon, `html.unescape` would read "cut&copy" as an entity.
    return tidy(_TAG.sub(" ", re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)))


def from_news_feed(text: str) -> str:
    """AG News has a space where each entity's ampersand was, and a backslash for each line break."""
    text = re.sub(r"(?: |^)(#\d+;)", r"&\1", text)
    text = re.sub(r"(?: |^)((?:quot|amp|lt|gt|nbsp|apos|mdash|ndash|hellip|[lr][sd]quo|[a-z]acute);)", r"&\1", text)
    text = from_html(from_html(text.replace("\\$", "$").replace("\\", " ")))  # Its tags were escaped twice.
    return from_tex_quotes(text.replace("\n", " "))


def from_escapes(text: str) -> str:
    text = re.sub(r'\\([nrt"])', lambda escape: _ESCAPES[escape[1]], text)
    text = re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return from_html(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def from_tex_quotes(text: str) -> str:
    return tidy(re.sub(r"`` ?| ?''", '"', text))


def from_treebank(text: str) -> str:
    text = text.replace("-lrb-", "(").replace("-rrb-", ")").replace("\\/", "/").replace("\\*", "*")
    text = re.sub(r" (n't|'(?:s|re|ve|ll|d|m|t))\b", r"\1", text)
    text = re.sub(r"(?<!`)` (.+?) '(?!')", r"'\1'", text)
    text = re.sub(r" ([,;:!?%)]|\.(?![\d.])|'(?= |$))", r"\1", text)
    return from_tex_quotes(re.sub(r"([($]) ", r"\1", text))
