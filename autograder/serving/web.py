"""What every page has in common whose address holds a secret."""

import asyncio
import secrets
import sqlite3
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from tornado import httputil, web

from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.serving.desk import Desk, log

T = TypeVar("T")

TOKEN = "([0-9a-f]{32})"
UNKNOWN = (
    "There is no such page, or your sign-in has ended. Come in from your course again, open your "
    "own link in full, or ask the staff for a new one."
)
OUR_FAULT = "Something failed on our side. Try again, and tell the staff if it happens again."
FORM_BYTES = 100_000  # that a browser may add around the files
# Nothing is loaded from elsewhere, and only the page's own script runs.
POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; connect-src 'self'; "
    "form-action {forms}; frame-ancestors {frames}; base-uri 'none'; script-src 'nonce-{nonce}'"
)


class Refusal(web.HTTPError):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(status)
        self.text = text


class Private(web.RequestHandler):
    desk: Desk

    def set_default_headers(self) -> None:
        self.nonce = secrets.token_urlsafe()
        self.set_policy()
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Robots-Tag", "noindex")
        self.clear_header("Server")

    def set_policy(self, others: str = "") -> None:
        """`others` are the sites that may frame the page, and that its forms go to."""
        where = {"forms": others or "'self'", "frames": others or "'none'"}
        self.set_header("Content-Security-Policy", POLICY.format(nonce=self.nonce, **where))

    async def at_desk(self, task: Callable[..., T], *args: Any) -> T:
        return await asyncio.wrap_future(self.desk.do(task, *args))

    def refuse_other_sites(self) -> None:
        """Refuse a change that a browser says another site's page has asked for."""
        headers = self.request.headers
        if self.request.method in ("GET", "HEAD"):
            return
        if "Sec-Fetch-Site" in headers:
            is_ours = headers["Sec-Fetch-Site"] in ("same-origin", "none")
        else:  # an old browser, or plain HTTP
            hosts = self.request.host, headers.get("X-Forwarded-Host")
            is_ours = "Origin" not in headers or urlsplit(headers["Origin"]).netloc in hosts
        if not is_ours:
            raise Refusal(403, "Only this server's own pages may make a change.")

    def attach(self, filename: str, content: bytes) -> None:
        kind = "application/zip" if filename.endswith(".zip") else "application/octet-stream"
        self.set_header("Content-Type", kind)
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(filename)}")
        self.write(content)

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        """Tornado's own message would hold the address, and so the secret."""
        if value and not isinstance(value, web.HTTPError | UserError):
            expected = isinstance(value, sqlite3.Error | OSError)
            log.error("A request failed: %s", value, exc_info=not expected)


class Upload(Private):
    """For a page that streams its body, so that none is held for a request that is refused."""

    body: bytearray | None = None
    refusal: Refusal | None = None

    def expect_body(
        self, limit_mb: float, advice: str, why_not: Callable[[int], str] = lambda _: ""
    ) -> None:
        """`why_not` may give another reason to refuse a body of this size."""
        stated = self.request.headers.get("Content-Length", "")
        if not (stated.isascii() and stated.isdigit() and len(stated) < 15):
            raise Refusal(411, "The upload did not state its size.")
        if (size := int(stated)) > limit_mb * MB + FORM_BYTES:
            self.refusal = Refusal(413, f"The limit is {limit_mb:g} MB. {advice}")
        elif reason := why_not(size):
            self.refusal = Refusal(429, reason)
        else:
            self.body = bytearray()
        if self.refusal and size > 4 * limit_mb * MB:
            raise self.refusal
        # A browser shows no answer until it has sent everything, so the rest is read and dropped.
        self.request.connection.set_max_body_size(size)  # type: ignore[union-attr]

    def data_received(self, chunk: bytes) -> None:
        if self.body is not None:
            self.body += chunk

    def form(self) -> tuple[dict[str, str], list[tuple[str, bytes]]]:
        """Return the fields that were sent, and each file with its name."""
        if self.refusal:
            raise self.refusal
        fields: dict[str, list[bytes]] = {}
        files: dict[str, list[httputil.HTTPFile]] = {}
        try:
            kind = self.request.headers.get("Content-Type", "")
            httputil.parse_body_arguments(kind, bytes(self.body or b""), fields, files)
        except httputil.HTTPInputError:
            raise UserError("The upload was incomplete.") from None
        texts = {name: values[-1].decode(errors="replace") for name, values in fields.items()}
        return texts, [(file.filename, file.body) for own in files.values() for file in own]
