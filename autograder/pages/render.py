"""The templates, with all text escaped unless a filter here has made it safe."""

import functools
import re
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import jinja2
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.formats import markup
from autograder.formats.points import number_text, points

MAX_HIGHLIGHTED = 20_000  # characters; the lexer is slow on hostile text


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def macros(template: str) -> Any:
    """Return the template's macros, as functions that give HTML."""
    return _environment().get_template(template).module


def message(text: str) -> Markup:
    """Backticks mark code, and nothing else is special: messages quote students' own text."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@functools.lru_cache(maxsize=512)
def prose(text: str) -> Markup:
    return Markup(markup.course_markdown(text))


def comment(text: str) -> Markup:
    """A single line break in a comment is meant."""
    return Markup(markup.student_markdown(text, hard_wrap=True))


def local(time: datetime, zone: ZoneInfo) -> str:
    return f"{time.astimezone(zone):%d %b %H:%M}"


@functools.lru_cache(maxsize=512)
def code(source: str) -> Markup:
    if len(source) > MAX_HIGHLIGHTED:
        return escape(source)
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("autograder.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"points": points, "message": message, "prose": prose, "code": code}
    environment.filters |= {"comment": comment, "local": local, "figure": number_text}
    return environment
