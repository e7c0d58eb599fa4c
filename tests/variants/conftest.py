import shutil

import pytest

from autograder.course.folder import open_course
from autograder.course.variants import stored_variants
from tests.support import shell, write
from tests.variants.own import STUDENTS, add_own


@pytest.fixture(scope="session")
def varied_template(template, tmp_path_factory):
    root = shutil.copytree(template, tmp_path_factory.mktemp("varied") / "course")
    add_own(root)
    rows = [f"{student},{student}@example.org" for student in STUDENTS]
    shell(
        "clusterlab",
        "roster",
        write(root / "class.csv", "\n".join(["username,email", *rows])),
        cwd=root,
    )
    write(root / "printed.txt", shell("clusterlab", "release", "own", "--variants", 8, cwd=root))
    return root


@pytest.fixture
def varied(varied_template, tmp_path, monkeypatch):
    """A course with `own` released on eight variants, one for each student."""
    root = shutil.copytree(varied_template, tmp_path / "course")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def variants(varied_template):
    return stored_variants(open_course(varied_template), "own")


@pytest.fixture
def scale_of(variants):
    return lambda name: variants.numbers[variants.of(name)].drawn["scale"]
