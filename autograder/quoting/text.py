"""The words of a rendered answer, and the way back from them into its HTML."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

LONGEST = 20_000  # characters. What follows is not checked
TOKEN = re.compile(r"<(/?)(\w+)[^>]*>|&#?\w+;|[^<&]+")
BLOCKS = {"p", "li", "tr", "br", "div", "pre", "blockquote", *(f"h{n}" for n in range(1, 7))}
WITHIN_A_WORD = {"a", "b", "code", "del", "em", "i", "span", "strong", "u", "mi", "mo", "mrow"}


@dataclass(frozen=True)
class Piece:
    """Some text, with its place in the answer's words and in its HTML."""

    start: int
    end: int
    html_start: int
    html_end: int


@dataclass(frozen=True)
class Text:
    html: str
    words: str  # with a line for each paragraph, item of a list, and row of a table
    pieces: tuple[Piece, ...]  # all but what was added to the words, such as a column's title

    def is_written(self, position: int) -> bool:
        return any(piece.start <= position < piece.end for piece in self.pieces)


def text_of(markup: str) -> Text:
    """Read HTML that has been cleaned. Each cell of a table gets its column's title before it."""
    words, pieces, titles, column = "", [], list[str](), 0
    title_start = 0
    for token in TOKEN.finditer(markup):
        closes, tag = token[1], token[2]
        if len(words) > LONGEST:
            break
        if not tag:
            text = html.unescape(token[0]).replace("\n", " ")[:LONGEST]
            end = token.end() if token[0][0] == "&" else token.start() + len(text)
            pieces.append(Piece(len(words), len(words) + len(text), token.start(), end))
            words += text
        elif tag == "td" and not closes:
            words += f"; {''.join(titles[column : column + 1])} "
            column += 1
        elif tag == "th" and closes:
            titles.append(words[title_start:])
        elif tag in BLOCKS:
            words, column = words + "\n", 0
        elif tag == "table":
            titles = []
        elif tag not in WITHIN_A_WORD and (tag != "mn" or markup.startswith("<mn", token.end())):
            words += " "
            title_start = len(words)
    return Text(markup, words, tuple(pieces))


def wrapped(text: Text, spans: Sequence[tuple[int, int]], wrap: Callable[[int, str], str]) -> str:
    """Return the HTML with each span of the words replaced by `wrap(its number, its HTML)`."""
    parts, done = [], 0
    for number, (start, end) in enumerate(spans):
        for first, last in _in_html(text, start, end):
            parts += [text.html[done:first], wrap(number, text.html[first:last])]
            done = last
    return "".join([*parts, text.html[done:]])


def _in_html(text: Text, start: int, end: int) -> Iterator[tuple[int, int]]:
    for piece in text.pieces:
        if piece.start < end and start < piece.end:
            first = piece.html_start + max(start - piece.start, 0)
            yield first, piece.html_end - max(piece.end - end, 0)
