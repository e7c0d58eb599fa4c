"""The five assignments on the stand-in data. `tests/benchmarks/variants.py` takes the real data."""

from itertools import permutations

import pytest

from autograder.course.create import create_course
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from tests.authoring.test_verify import SHIPPED
from tests.variants.typed_in import earned, share_of_marks


@pytest.mark.slow
@pytest.mark.parametrize("name", SHIPPED)
def test_each_has_fair_variants_whose_answers_do_not_carry_over(
    name, cli, launch, tmp_path, monkeypatch
):
    course = create_course(tmp_path / "course", "UTC")
    monkeypatch.chdir(course.root)
    assert "It has 4 variants" in cli("release", name, "--variants", 4)
    if name == "kmeans-by-hand":
        with open_gradebook(course) as book:
            assignment = released_assignment(course, book, name)
        assert set(earned(assignment, launch(), [(1, 1)]).values()) == {1}
        credits = earned(assignment, launch(), list(permutations(range(1, 5), 2)))
        assert share_of_marks(assignment, credits) < 0.1
