"""Figures as people write them, looked for in a synthetic table."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.formats.markup import student_markdown
from autograder.quoting.checking import check_figures
from autograder.quoting.setting import Setting
from autograder.quoting.tables import Table, printed_tables
from autograder.quoting.text import text_of, wrapped
from autograder.quoting.wording import hint_for, note_for

PROFILE = Table(
    "profile",
    "Profiles",
    ["0", "1", "2"],
    ["households", "head_age", "poor", "owns_home"],
    "cluster",
    "",
    [[4553, 41.26, 0.187, 0.448], [2108, 33.65, 0.412, 0.274], [6455, 67.31, 0.243, 0.672]],
)
LOADINGS = Table(
    "loadings", "PCA", ["schooling", "rural"], ["PC1", "PC2"], "", "", [[-0.43, 0.1], [0.31, 0.78]]
)
AGES = Table("ages", "Profiles", ["0", "1"], ["20-24"], "cluster", "", [[32.2], [7.4]])
PRINTED = printed_tables("Profiles", "It finds the three groups 76 times in 100.")
SETTING = Setting(frozenset({(35, True)}), frozenset(), {"Profiles": 0, "PCA": 1})


def quotes(answer):
    text = text_of(student_markdown(answer))
    return check_figures(text, [LOADINGS, PROFILE, AGES, *PRINTED], SETTING)


def states(answer):
    return {quote.figure.text: quote.state.value for quote in quotes(answer)}


@pytest.mark.parametrize(
    ("sentence", "true", "false"),
    [
        ("Heads in cluster 2 are aged {} on average.", "67.3", "62.1"),
        ("Heads in cluster 2 are aged {}.", "67", "59"),
        ("The age of heads in cluster 2 is {} years.", "67,3", "63,7"),
        ("In cluster 1, {} are poor.", "41%", "48%"),
        ("In cluster 1 the poor are **{}** of all.", "0.41", "0.36"),
        ("In cluster 2, about {} own their home.", "two thirds", "nine tenths"),
        ("Schooling loads {} on PC1.", "0.43", "0.52"),
        ("Rural loads ${}$ on PC1.", "0.31", "0.37"),
        ("Rural loads {} on PC2.", "−0.78", "−0.68"),
        ("Cluster 0 has {} households.", "4,553", "4,353"),
        ("Cluster 0 has {} households.", "4.553", "4.353"),
        ("Cluster 0 has {} households.", "4 553", "4 353"),
        ("Heads in cluster 2 are {} years older than those in cluster 0.", "26", "22"),
        ("Cluster 1 is {} times as poor as cluster 0.", "2.2", "2.9"),
        ("| Cluster | Poor |\n|---|---|\n| 1 | {} |", "41.2%", "45.9%"),
        ("In cluster 0, {} are aged 20–24.", "32%", "38%"),
        ("One start found the groups {} times in a hundred.", "76", "81"),
    ],
)
def test_a_true_figure_is_found_and_a_false_one_is_not(sentence, true, false):
    assert states(sentence.format(true)) == {true: "found"}
    assert states(sentence.format(false)) == {false: "not found"}


def test_counts_names_and_the_questions_own_figures_are_no_claims():
    answer = "There are two reasons why clusters 1 and 2 miss the 35% for k = 3. See PC2."
    assert states(answer) == {}


def test_a_match_in_a_large_table_is_not_checked_unless_the_sentence_points_at_it():
    names = [f"{a}{b}{a}" for a in "bcdfg" for b in "aeiou"]
    cells = [[0.2 + (7 * row + 3 * at) % 400 / 1000 for at in range(25)] for row in range(30)]
    large = Table("wide", "Profiles", [*map(str, range(30))], names, "cluster", "", cells)

    def state(answer):
        [quote] = check_figures(text_of(student_markdown(answer)), [large], SETTING)
        return quote.state.value

    assert {state(f"It comes to 0.{digits}.") for digits in range(26, 40)} == {"not checked"}
    assert state("In cluster 12, `beb` is 0.287.") == "found"


def test_a_value_from_another_row_than_the_one_named_is_not_found():
    assert states("The loading of rural on PC1 is 0.43.") != {"0.43": "found"}


def test_what_the_marker_and_the_student_are_told():
    [true], [false] = (quotes(f"Heads in cluster 2 are aged {age}.") for age in (67.3, 62.1))
    assert (note_for(true), hint_for(true)) == ("`profile`, cluster 2, `head_age`: 67.31", "")
    assert note_for(false) == "Not found. They have 67.31 in `profile`, cluster 2, `head_age`."
    assert hint_for(false).startswith("62.1 is not in your `profile`")
    assert "67" not in hint_for(false)


PIECES = [*"0159.,% \n|-*$<>&`/", "e5", "½", "٣", "two ", "thirds", " times", "cluster ", "&lt;"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_can_be_checked_and_underlining_changes_no_word(answer):
    text = text_of(student_markdown(answer))
    spans = [(quote.figure.start, quote.figure.end) for quote in quotes(answer)]
    underlined = wrapped(text, spans, lambda _, inside: f"<u>{inside}</u>")
    assert text_of(underlined).words == text.words
