"""The wire format between judge and kernel: JSON for structure, raw bytes for arrays.

Nothing in it can name a class or run code, and no message decodes to much more than its size.
"""

import io
import json
import math
import numbers
import struct
from collections.abc import Mapping, MappingView, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import IO, Any

import numpy as np
import pandas as pd

HEADER = struct.Struct("!QQ")
MAX_REPLY_BYTES = 64 * 2**20
JSON_WEIGHT = 8  # parsed JSON takes many times its length, so it counts more towards the cap
MAX_COLUMNS = 2000
MAX_DEPTH = 12
DTYPES = ("bool", "int64", "float64")


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data."""

    kind: str


class BadMessage(Exception):
    pass


def pack(value: Any) -> bytes:
    blob = io.BytesIO()
    tree = json.dumps(_encode(value, blob, 0), separators=(",", ":")).encode()
    return b"".join([HEADER.pack(len(tree), blob.tell()), tree, blob.getbuffer()])


def column_sums(table: np.ndarray) -> list[float]:
    """A number for each column, by which the kernel and the judge both recognise it."""
    top = table[:1000, :MAX_COLUMNS].astype(float)
    return [float(f"{total:.9g}") for total in np.sqrt(np.arange(1, len(top) + 1)) @ top]


def weight(message: bytes) -> int:
    tree_size, blob_size = HEADER.unpack_from(message)
    return int(JSON_WEIGHT * tree_size + blob_size)


def receive(stream: IO[bytes], limit: float = MAX_REPLY_BYTES) -> Any:
    """Read one message. Raises EOFError if the stream ends, and BadMessage for all else."""
    return receive_weighed(stream, limit)[0]


def receive_weighed(stream: IO[bytes], limit: float = MAX_REPLY_BYTES) -> tuple[Any, int]:
    header = _read(stream, HEADER.size)
    if weight(header) > limit:
        raise BadMessage("too large")
    tree, blob = (_read(stream, size) for size in HEADER.unpack(header))
    try:
        return _decode(json.loads(tree), io.BytesIO(blob), 0), weight(header)
    except Exception as error:  # whatever NumPy or pandas makes of nonsense
        raise BadMessage(type(error).__name__) from error


def _read(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) != size:
        raise EOFError
    return data


def _encode(value: Any, blob: IO[bytes], depth: int) -> Any:
    def each(items: Any) -> list[Any]:
        return [_encode(item, blob, depth + 1) for item in items]

    if type(value) in (str, float, bool):  # most values, and the tests below are slow
        return value
    if value is None or value is pd.NA:
        return None
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, numbers.Complex) and value.imag == 0:
        return float(value.real)
    if depth >= MAX_DEPTH:
        return {"opaque": "deeply nested " + type(value).__name__}
    if isinstance(value, bytes):
        return {"bytes": blob.write(value)}
    if isinstance(value, pd.DataFrame):
        return {"frame": each([value.index, value.columns, *(c.array for _, c in value.items())])}
    if isinstance(value, pd.Series):
        return {"series": each([value.index, value.array, value.name])}
    if isinstance(value, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        array = np.asarray(value)
        if array.dtype.kind == "c":  # `np.linalg.eig` may return real numbers in this type
            array = np.real_if_close(array)
        if array.dtype.kind not in "biuf":
            return {"objects": [array.shape, each(array.ravel().tolist())]}
        dtype = {"b": "bool", "f": "float64"}.get(array.dtype.kind, "int64")
        blob.write(array.astype(dtype, copy=False).tobytes())
        return {"array": [array.shape, dtype]}
    if isinstance(value, Mapping):
        return {"dict": each(item for pair in value.items() for item in pair)}
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, list | range | MappingView):
        return each(value)
    if isinstance(value, Set):
        return each(sorted(value, key=str))
    return {"opaque": type(value).__name__}


def _decode(node: Any, blob: IO[bytes], depth: int) -> Any:
    def each(items: Any) -> list[Any]:
        if not isinstance(items, list) or depth > MAX_DEPTH:
            raise ValueError("not a list, or nested too deeply")
        return [_decode(item, blob, depth + 1) for item in items]

    match node:
        case str():
            return node.encode(errors="replace").decode()  # half a surrogate pair cannot be saved
        case int() if abs(node) >= 2**63:
            return float(node)
        case None | int() | float():
            return node
        case list():
            return each(node)
        case {"tuple": items}:
            return tuple(each(items))
        case {"dict": items}:
            flat = each(items)
            return dict(zip(flat[::2], flat[1::2], strict=True))
        case {"bytes": int(size)} if size >= 0:
            return _read(blob, size)
        case {"array": [shape, dtype]} if dtype in DTYPES:
            raw = _read(blob, _size(shape) * np.dtype(dtype).itemsize)
            return np.frombuffer(raw, dtype).reshape(shape).copy()
        case {"objects": [shape, items]} if _size(shape) == len(items):
            return np.fromiter(each(items), object, len(items)).reshape(shape)
        case {"series": items}:
            index, values, name = each(items)
            return pd.Series(_column(values), _index(index), name=name)
        case {"frame": items} if len(items) <= MAX_COLUMNS + 2:
            index, names, *columns = each(items)
            if columns and all(_column(column).dtype == np.float64 for column in columns):
                return pd.DataFrame(np.stack(columns).T, _index(index), _index(names), copy=False)
            frame = pd.DataFrame(dict(enumerate(map(_column, columns))), _index(index))
            return frame.set_axis(_index(names), axis="columns")
        case {"opaque": str(kind)}:
            return Opaque(ascii(kind)[1:-1][:60])
    raise ValueError("unknown node")


def _size(shape: list[int]) -> int:
    # An empty array costs no bytes, whatever its other side claims.
    if len(shape) > 4 or min(shape, default=0) < 0 or (0 in shape and sum(shape) > MAX_COLUMNS):
        raise ValueError("impossible shape")
    return math.prod(shape)


def _column(values: Any) -> Any:
    if not isinstance(values, np.ndarray) or values.ndim != 1:
        raise ValueError("not a column")
    return values


def _index(labels: Any) -> pd.Index:
    if _column(labels).dtype == object:
        hash(tuple(labels))
    return pd.Index(labels, tupleize_cols=False)
