"""A class's answers to one written question: which are alike, and which quote a figure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

LONGEST = 5000  # characters of an answer that are compared
MOST_TOGETHER = 3000  # answers in one tree, whose cost grows with the square of their number
ALIKE_FROM = 0.2  # the cosine of two answers' weighted words


@dataclass(frozen=True)
class Answers:
    """Each is known by its digest."""

    texts: dict[str, str]
    rows: dict[str, int]  # in `vectors`
    vectors: Any
    positions: dict[str, int]  # in an order that has like answers together

    def likeness_to(self, digest: str) -> dict[str, float]:
        """Return the answers that are like this one, each with how much."""
        if digest not in self.rows:
            return {}
        cosines = (self.vectors @ self.vectors[self.rows[digest]].T).toarray().ravel()
        return {
            d: float(cosines[row]) for d, row in self.rows.items() if cosines[row] >= ALIKE_FROM
        }


def arranged(texts: Mapping[str, str]) -> Answers:
    """The order rests on the texts alone, so every marker's server finds the same one."""
    digests = sorted(texts)
    if not digests:
        return Answers({}, {}, None, {})
    words = HashingVectorizer(
        token_pattern=r"\d+(?:[.,]\d+)?|\w\w+", alternate_sign=False, norm=None, n_features=2**16
    )
    counts = words.transform(texts[digest][:LONGEST] for digest in digests)
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    order: list[int] = []
    for start in range(0, len(digests), MOST_TOGETHER):
        some = vectors[start : start + MOST_TOGETHER]
        distances = squareform(np.maximum(1 - (some @ some.T).toarray(), 0), checks=False)
        order += (
            list(start + leaves_list(linkage(distances, "average"))) if len(distances) else [start]
        )
    rows = {digest: row for row, digest in enumerate(digests)}
    return Answers(dict(texts), rows, vectors, {digests[row]: at for at, row in enumerate(order)})
