"""The pictures in a student's text, however they were put there, each as a data address."""

import base64
import hashlib
import mimetypes
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp")
INLINE = re.compile(r"data:(image/[\w+]{1,12});base64,([A-Za-z0-9+/=]+)")
TAG = re.compile(r"""<img\s[^<>]{0,200}?\bsrc\s*=\s*["']([^"'<>]{1,300})["'][^<>]{0,200}>""", re.I)
LINK = re.compile(r"!\[[^\[\]]{0,200}\]\(\s*<?([^()<>\"]{1,300}(?:\(\d+\)[^()<>\"]{0,20})?)")
MOST_BESIDE = 10  # files shown in one cell


def lifted(text: str) -> tuple[str, dict[str, str]]:
    """Colab pastes a picture into the text itself. This makes it an attachment, as Jupyter does."""
    images = {}

    def attach(found: re.Match[str]) -> str:
        name = hashlib.sha256(found[2].encode()).hexdigest()[:12]
        images[name] = found[0].replace("image/jpg", "image/jpeg", 1)
        return f"attachment:{name}"

    return TAG.sub(r"![](<\1>)", INLINE.sub(attach, text)), images


def attached(attachments: Any) -> dict[str, str]:
    images = {}
    for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
        for kind in KINDS if isinstance(bundle, dict) else ():
            if encoded := "".join(bundle.get(kind, "")):
                images[name] = f"data:{kind};base64,{encoded}"
    return images


def beside(text: str, files: Mapping[str, bytes]) -> dict[str, str]:
    """The files handed in that the text shows. An LMS drops folders, so only the name counts."""
    by_name = {PurePosixPath(path).name.casefold(): path for path in files}
    images = {}
    for target in (unquote(target.strip()) for target in LINK.findall(text)[:MOST_BESIDE]):
        path = by_name.get(PurePosixPath(target).name.casefold())
        if path and (kind := mimetypes.guess_type(path)[0]) in KINDS:
            images[target] = f"data:{kind};base64,{base64.b64encode(files[path]).decode()}"
    return images
