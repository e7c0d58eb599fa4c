"""Turn untrusted markdown and HTML into HTML that runs nothing and loads nothing."""

import html
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import mistune
import nh3
from latex2mathml.converter import convert

MAX_MARKDOWN = 30_000  # characters; beyond it, text is shown plain
MAX_FORMULA = 2_000
IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
MACROS = re.compile(r"\\(def|let|(re)?new|Declare)")  # they can expand without bound
TAGS = """
    a b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p
    pre small span strong sub summary sup table tbody td tfoot th thead tr u ul
    math mfrac mi mn mo mover mpadded mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd
    mtext mtr munder munderover
"""
ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form"},
    "mover": {"accent"},
}


def clean(markup: str, images: Mapping[str, str] | None = None, *, once: bool = False) -> str:
    """An image stays only if its data is in the page. In an `img`, even SVG cannot run."""
    known = dict(images or {})
    find = known.pop if once else known.get

    def checked(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            value = find(unquote(value.removeprefix("attachment:")), value)
            return value if IMAGE.fullmatch(value) else None
        if attribute == "href":
            return value if value.startswith(("https://", "http://")) else None
        return value

    return nh3.clean(
        markup,
        tags=set(TAGS.split()),
        attributes=ATTRIBUTES,
        attribute_filter=checked,
        url_schemes={"https", "http", "data", "attachment"},
    )


def student_markdown(text: str, images: Mapping[str, str] | None = None) -> str:
    """Typed HTML is shown as text. An image shows once, or a short text could fill gigabytes."""
    if len(text) > MAX_MARKDOWN:
        return f"<pre>{html.escape(text)}</pre>"
    try:
        return clean(str(_parser(escape=True)(text)), images, once=True)
    except RecursionError:
        return f"<pre>{html.escape(text)}</pre>"


def course_markdown(text: str, images: Mapping[str, str] | None = None) -> str:
    return clean(str(_parser(escape=False)(text)), images)


def _parser(*, escape: bool) -> mistune.Markdown:
    renderer = mistune.HTMLRenderer(escape=escape, allow_harmful_protocols=True)  # `clean` decides
    parser = mistune.create_markdown(renderer=renderer, plugins=["table", "strikethrough"])
    # Jupyter's rules: `$$` anywhere, and `$` only when it hugs its formula, unlike a price.
    formula = r"\$\$(?P<block>[^$]+)\$\$|\$(?P<inline>[^$\s](?:[^$]*[^$\s])?)\$(?!\d)"
    parser.inline.register("formula", formula, _formula, before="escape")
    renderer.register("formula", lambda _, mathml: mathml)
    return parser


def _formula(inline: Any, found: re.Match[str], state: Any) -> int:
    latex = found["block"] or found["inline"]
    token = {"type": "text", "raw": found[0]}
    if len(latex) <= MAX_FORMULA and not MACROS.search(latex):
        try:
            mathml = convert(latex, display="block" if found["block"] else "inline")
            token = {"type": "formula", "raw": mathml}
        except Exception:  # the converter has an exception class for each way to mistype
            token = {"type": "codespan", "raw": latex}
    state.append_token(token)
    return found.end()
