"""What every page has in common whose address holds a secret."""

import asyncio
import secrets
import sqlite3
from collections.abc import Callable
from typing import Any, TypeVar

from tornado import web

from autograder.model.errors import UserError
from autograder.serving.desk import Desk, log

T = TypeVar("T")

TOKEN = "([0-9a-f]{32})"
UNKNOWN = "There is no such page. Open your own link in full, or ask the staff for a new one."
# Nothing is loaded from elsewhere, and only the page's own script runs.
POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'; script-src 'nonce-{nonce}'"
)


class Refusal(web.HTTPError):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(status)
        self.text = text


class Private(web.RequestHandler):
    desk: Desk

    def set_default_headers(self) -> None:
        self.nonce = secrets.token_urlsafe()
        self.set_header("Content-Security-Policy", POLICY.format(nonce=self.nonce))
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Robots-Tag", "noindex")
        self.clear_header("Server")

    async def at_desk(self, task: Callable[..., T], *args: Any) -> T:
        return await asyncio.wrap_future(self.desk.do(task, *args))

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        """Tornado's own message would hold the address, and so the secret."""
        if value and not isinstance(value, web.HTTPError | UserError):
            expected = isinstance(value, sqlite3.Error | OSError)
            log.error("A request failed: %s", value, exc_info=not expected)
