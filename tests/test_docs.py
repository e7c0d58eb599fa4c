import json
import re
import shlex
import textwrap

import pytest
from typer.main import get_command

from autograder.cli import app
from autograder.course.create import create_course
from autograder.course.folder import DEFAULTS, LIMITS
from autograder.course.notebook import GRADED, read_notebook
from autograder.course.outline import time_in_words
from tests.support import ROOT, cell, exported, notebook, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^ *```(\w+)(?: (cell|file)="(.*?)")?\n(.*?)^ *```', re.DOTALL | re.MULTILINE)


def read(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize(
    ("heading", "name", "question", "says"),
    [
        ("Add a question", "pca", "far", "that matter lose marks"),
        ("Add an assignment", "age-spread", "spread", "1 right and 1 wrong samples"),
    ],
)
def test_the_walk_through_works(heading, name, question, says, cli, tmp_path, monkeypatch):
    root = create_course(tmp_path / "course", "UTC").root
    monkeypatch.chdir(root)
    section = read("writing-checks.md").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    path = root / f"assignments/{name}/{name}.ipynb"
    book = json.loads(path.read_text()) if path.exists() else notebook()
    printed = ""
    for language, kind, where, indented in BLOCK.findall(section):
        text = textwrap.dedent(indented).rstrip()
        if kind == "cell":
            role, cell_id, *points = where.split()
            book["cells"].append(cell(role, cell_id, text, *map(int, points)))
            write(path, book)
        elif kind == "file":
            write(root / where, text)
        elif language == "sh":
            printed += "".join(cli(*shlex.split(line)[1:]) for line in text.splitlines())
    assert says in printed
    write(root / f"submitted/s1/{name}/{name}.ipynb", book)
    cli("grade", name)
    assert exported(cli, name)["s1"][question] == "2"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_options_exist(page):
    text, commands = page.read_text(), get_command(app).commands
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for name, rest in re.findall(r"(?:^ *|`)clusterlab ([a-z]+)([^`\n#]*)(?:`|$|#)", text, re.M):
        if rest.count(" ") > 12 or rest.endswith((".", ",")):
            continue  # a sentence that starts with the product's name
        command = commands[name]
        command = getattr(command, "commands", {}).get("".join(rest.split()[:1]), command)
        options = {option for parameter in command.params for option in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= {*options, "--help", "--no-browser"}, rest


def test_every_setting_is_documented_and_each_limit_with_its_default():
    assert all(f"`{name}`" in read("instructors.md") + read("safety.md") for name in DEFAULTS)
    assert all(f"| `{name}` | {value:g} |" in read("safety.md") for name, value in LIMITS.items())


def test_the_map_of_objectives_names_every_question_and_no_other():
    for path in ROOT.glob("assignments/*/*.ipynb"):
        section = read("syllabus.md").split(f"\n## {path.stem}\n")[1].split("\n## ")[0]
        named = set(
            re.findall(r"`([a-z0-9-]+)`", "".join(re.findall(r"\|([^|]*)\|$", section, re.M)))
        )
        assert named == {one.id for one in read_notebook(path)[0] if one.kind in GRADED}


def test_the_syllabus_has_each_assignment_s_points_and_time():
    for path in ROOT.glob("assignments/*/*.ipynb"):
        cells = read_notebook(path)[0]
        written = sum(one.points for one in cells if one.kind == "written")
        points = f"{sum(one.points for one in cells) - written:g} + {written:g}"
        time = time_in_words(cells).removeprefix("about ")
        assert f"| `{path.stem}` | {points} | {time} |" in read("syllabus.md")
