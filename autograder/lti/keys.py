"""The course's own key, with which the LMS knows that a message is from here."""

import functools
import hashlib
import secrets
import time
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from autograder.course.folder import Course
from autograder.formats.files import write_file
from autograder.model.errors import UserError

ALGORITHM = "RS256"
KEY_FILE = "lti-key.pem"


def make_key(course: Course) -> None:
    """A key that is there already stays, since the LMS knows it."""
    if (path := course.state / KEY_FILE).exists():
        return
    pem = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    write_file(path, pem, mode=0o600)


def public_key(course: Course) -> dict[str, Any]:
    """Return it as an entry of a key set."""
    entry = _key(course)[0]
    return {name: entry[name] for name in ("kty", "n", "e", "kid", "alg", "use")}


def signed(course: Course, claims: dict[str, Any], seconds: int) -> str:
    now = int(time.time()) - 5  # the LMS's clock may be a little behind
    fresh = {"iat": now, "exp": now + seconds, "jti": secrets.token_hex(16)}
    entry, key = _key(course)
    return jwt.encode(claims | fresh, key, ALGORITHM, {"kid": entry["kid"]})


def _key(course: Course) -> tuple[dict[str, Any], jwt.PyJWK]:
    path = course.state / KEY_FILE
    try:
        return _read(path.read_bytes())
    except (FileNotFoundError, ValueError):
        raise UserError(
            f"{course.shown(path)} is gone or damaged. Without that file, `clusterlab lti` makes "
            "a new key."
        ) from None


@functools.lru_cache(maxsize=1)
def _read(pem: bytes) -> tuple[dict[str, Any], jwt.PyJWK]:
    key: Any = serialization.load_pem_private_key(pem, None)
    entry = jwt.algorithms.RSAAlgorithm.to_jwk(key, as_dict=True)
    name = hashlib.sha256(entry["n"].encode()).hexdigest()[:20]
    entry |= {"kid": name, "alg": ALGORITHM, "use": "sig"}
    return entry, jwt.PyJWK(entry)
