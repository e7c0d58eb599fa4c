import hashlib
import json
from collections.abc import Mapping


def digest_of(files: Mapping[str, bytes]) -> str:
    """Equal only for the same names with the same content."""
    pairs = [(name, hashlib.sha256(content).hexdigest()) for name, content in sorted(files.items())]
    return hashlib.sha256(json.dumps(pairs).encode()).hexdigest()
