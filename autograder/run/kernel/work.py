"""Count the work of a rerun, so that a search ends at the same edit on any machine.

A unit is about a millisecond on the machine in docs/performance.md.
"""

import ast
import functools
import inspect
import math
import signal
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import psutil
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

METER = "_grader_meter"
FOR_TURN = 0.005
WHILE_TURN = 0.03
MOST_WHILE_TURNS = 2_000  # of one edit, which has then made the loop endless
CALL = 0.0004  # of any function, which is what the libraries spend most of their time on
MOST_STARTS = 12  # of k-means after an edit, which nearly always find a good enough clustering
MOST_REMEMBERED = 300  # results of costly routines
MOST_CELLS = 2_000_000  # of a table that they are remembered for
# These two stop work that is not counted, such as an edit that makes NumPy fill a huge table.
MOST_CPU_SECONDS = 0.25  # more than the work that is allowed
MOST_NEW_BYTES = 200 * 2**20


class TooMuchWork(BaseException):
    """Not an `Exception`, so that a student's own handler lets it through."""


class Endless(BaseException):
    """No larger allowance would help."""


class Meter:
    """Counts only during a rerun. Before that, it only remembers what costly routines gave."""

    def __init__(self) -> None:
        self.spent = 0.0
        self.of_calls = 0.0
        self._allowed = math.inf
        self._while_turns = 0
        self._results: dict[object, Any] = {}

    @property
    def is_counting(self) -> bool:
        return math.isfinite(self._allowed)

    def begin(self, allowed: float, counts_calls: bool) -> None:
        """Counting calls is slow, so it is done once, to learn what the unchanged code costs."""
        self.of_calls = 0.0
        sys.setprofile(self._count_call if counts_calls else None)
        if not self.is_counting and sys.platform == "linux":
            _stop_growing()
        self.spent, self._allowed, self._while_turns = 0.0, allowed, 0

    def _count_call(self, frame: object, event: str, argument: object) -> None:
        if event in ("call", "c_call"):
            self.of_calls += CALL

    def spend(self, units: float) -> None:
        if self.spent + units > self._allowed:
            raise TooMuchWork
        self.spent += units

    def turn(self, of_while: bool) -> None:
        self._while_turns += of_while
        if self._while_turns > MOST_WHILE_TURNS:
            raise Endless
        self.spend(WHILE_TURN if of_while else FOR_TURN)

    def once(self, key: object, units: float, compute: Callable[[], Any]) -> Any:
        """Return what `compute` gives. A rerun gets an earlier result for the same key free."""
        if self.is_counting and key in self._results:
            return self._results[key]
        self.spend(units)
        result = compute()
        if len(self._results) < MOST_REMEMBERED:
            self._results[key] = result
        return result

    @contextmanager
    def backstop(self) -> Iterator[None]:
        if not self.is_counting or not hasattr(signal, "setitimer"):
            yield
            return
        signal.signal(signal.SIGPROF, self._stop)
        signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS + self._allowed / 400, 0.05)
        try:
            yield
        except MemoryError:
            raise Endless from None
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _stop(self, *_: object) -> None:
        self.spent += 1000 * MOST_CPU_SECONDS
        raise Endless


def _stop_growing() -> None:
    """No mark is judged in a kernel after its first rerun, so the limit is never lifted."""
    import resource

    most, hard = (
        psutil.Process().memory_info().data + MOST_NEW_BYTES,
        resource.getrlimit(resource.RLIMIT_DATA)[1],
    )
    resource.setrlimit(
        resource.RLIMIT_DATA, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard)
    )


class CountedLoops(ast.NodeTransformer):
    def visit_For(self, node: ast.For | ast.While) -> ast.stmt:
        self.generic_visit(node)
        turn = ast.parse(f"{METER}.turn({isinstance(node, ast.While)})").body[0]
        for part in ast.walk(turn):
            ast.copy_location(part, node)
        node.body.insert(0, turn)
        return node

    visit_While = visit_For


def meter_costly_routines(meter: Meter) -> None:
    """Most edits leave a clustering's inputs as they were, so it need not be run again."""
    fit = KMeans.fit
    module: Any = sys.modules[inspect.unwrap(silhouette_score).__module__]
    silhouettes = module.silhouette_samples

    @functools.wraps(fit)
    def fit_once(model: KMeans, X: Any, *args: Any, **kwargs: Any) -> Any:
        def fitted() -> dict[str, Any]:
            if meter.is_counting and isinstance(model.n_init, int):
                model.n_init = starts
            return _copied(vars(fit(model, X, *args, **kwargs)))

        table, settings = _key_of(X), model.get_params()
        is_plain = isinstance(model.init, str) and isinstance(model.n_clusters, int | np.integer)
        if not (table and is_plain) or kwargs.get("sample_weight") is not None or args[1:]:
            return fit(model, X, *args, **kwargs)
        starts = min(model.n_init, MOST_STARTS) if isinstance(model.n_init, int) else 1
        units = starts * (0.5 + len(X) * model.n_clusters / 10_000)
        vars(model).update(_copied(meter.once((table, repr(settings)), units, fitted)))
        return model

    @functools.wraps(silhouettes)
    def silhouettes_once(X: Any, labels: Any, **options: Any) -> Any:
        compute = functools.partial(silhouettes, X, labels, **options)
        key = _key_of(X), _key_of(labels), repr(options)
        return meter.once(key, len(X) ** 2 / 100_000, compute).copy() if all(key) else compute()

    KMeans.fit, module.silhouette_samples = fit_once, silhouettes_once


def _copied(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: v.copy() if isinstance(v, np.ndarray) else v for name, v in attributes.items()}


def _key_of(table: Any) -> object:
    """Return what tells one table of numbers from another, or None if it is no such table."""
    try:
        if not 0 < np.size(table) <= MOST_CELLS or np.ndim(table) == 0:
            return None
        numbers = np.ascontiguousarray(table, dtype=float)
    except (TypeError, ValueError):
        return None
    return numbers.shape, zlib.crc32(numbers.data), tuple(map(str, getattr(table, "columns", ())))
