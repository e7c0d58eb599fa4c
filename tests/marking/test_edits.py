"""The instructor edits a rubric or its points while staff mark."""

import json

import pytest
from playwright.sync_api import expect

from autograder.course.rubric import Item
from autograder.record.schemes import NEW_ITEM, TYPED, Scheme, carried_over
from tests.marking.test_browser import marking, move_on, press
from tests.support import at, exported, set_points, submit, write

MEAN, BALANCE, SIGNS = "Names the mean", "Argues the balance", "Says that the signs cancel"


def set_rubric(course, *items):
    path = course / "assignments/mini/mini.ipynb"
    book = json.loads(path.read_text())
    lines = "".join(f"\n- ({points}) {text}" for points, text in items)
    book["cells"][at(book, "why")]["source"] = f"They balance.\n\n**Rubric**\n{lines}"
    write(path, book)


@pytest.fixture
def address(course, cli):
    set_points(course, "why", 3)
    set_rubric(course, (1, MEAN), (1, BALANCE), (1, SIGNS))
    for student in ("s1", "s2", "s3"):
        submit(course, student, {"why": student})
    cli("grade", "mini")
    with marking() as started:
        yield started[0]


def give(page, *keys):
    """Returns whose answer it was."""
    student = page.locator("#answer").inner_text().strip()
    press(page, *keys)
    move_on(page)
    return student


def test_marks_follow_their_ticks_and_an_open_page_cannot_save_old_weights(
    address, course, cli, page
):
    page.goto(address)
    first_page = page.url
    ticked, typed = give(page, "1"), give(page, "p", *"1.5")
    set_rubric(course, (0.5, SIGNS), (0.5, BALANCE), (2, MEAN))
    press(page, "1")
    expect(page.locator("#status")).to_contain_text("Not saved. The rubric")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    late = give(page, "3")
    expect(page.locator(".notice")).to_contain_text(TYPED)
    rows = exported(cli)
    assert [rows[s]["total"] for s in (ticked, late, typed)] == ["8", "8", ""]
    page.goto(first_page)
    expect(page.locator(".item:has(:checked)")).to_contain_text(MEAN)

    set_rubric(course, (1, MEAN), (1, BALANCE), (1, SIGNS))
    rows = exported(cli)
    assert [rows[s]["why"] for s in (ticked, late, typed)] == ["1", "1", "1.5"]


def test_marks_given_after_a_change_of_points_are_not_scaled_again(address, course, cli, page):
    page.goto(address)
    before = give(page, "f")
    set_points(course, "why", 4)
    page.reload()
    after = [give(page, "p", points) for points in "23"]
    cli("grade", "mini")
    rows = exported(cli)
    assert [rows[student]["why"] for student in (before, *after)] == ["4", "2", "3"]


def scheme(*items):
    return Scheme(sum(points for points, _ in items), tuple(Item(*item) for item in items))


@pytest.mark.parametrize(
    ("new", "carried"),
    [
        (scheme((1, BALANCE), (3, MEAN)), (3, [1], "")),
        (scheme((1, "Names the mean."), (1, "Argues for a balance")), (1, [0], "")),
        (scheme((2, BALANCE)), (0, [], "")),
        (scheme((1, MEAN), (1, SIGNS)), (1, [0], NEW_ITEM)),
        (Scheme(6), (3, [], TYPED)),
    ],
    ids=["reordered", "reworded", "removed", "replaced", "no rubric"],
)
def test_what_becomes_of_a_tick(new, carried):
    points, ticked, doubt = carried_over(1, "[0]", scheme((1, MEAN), (1, BALANCE)).text, new.text)
    assert (points, list(ticked), doubt) == carried
