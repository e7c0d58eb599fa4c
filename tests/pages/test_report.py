import numpy as np
import pytest
from playwright.sync_api import expect

from autograder.formats.markup import student_markdown
from autograder.pages.report import score_bands
from tests.support import SUMMED, configure, exported, mark_in_formgrader, submit, write

MEDIAN = {"centre-answer": "centre = points.x.median()"}
TRIPLED = {"double-answer": "def double(values):\n    return 3 * values"}


def rows(page, section):
    return [
        row.locator("td").all_inner_texts() for row in page.locator(f"#{section} tbody tr").all()
    ]


def test_a_class_of_twenty(course, cli, page):
    kinds = (
        [{}] * 7
        + [SUMMED] * 4
        + [SUMMED | TRIPLED] * 3
        + [MEDIAN] * 5
        + [{"centre-answer": "centre = 1"}]
    )
    for number, answers in enumerate(kinds):
        submit(course, f"s{number:02}", answers)
    configure(course, "c.Clusterlab.late_share_per_day = 0.5")
    write(course / "submitted/s00/mini/timestamp.txt", "2020-01-02 12:00:00 UTC")
    cli("release", "mini", "--due", "2020-01-01")
    submit(course, "s01", {"offsets-answer": "import os; os._exit(1)"}).rename(
        course / "submitted/s01/mini/x.ipynb"
    )
    cli("grade", "mini")
    cli("report", "mini", "--output", "out.html")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((course / "out.html").as_uri())

    assert rows(page, "mistakes") == [["7", "Sum for mean", "1. The centre"]]
    shared = rows(page, "shared")
    assert [(row[0], row[1]) for row in shared] == [("5", "1. The centre"), ("3", "2. Doubling")]
    assert shared[0][3].split("\n")[:2] == ["23.25", MEDIAN["centre-answer"]]
    assert "return 3 * values" in shared[1][3] and "fingerprint" not in shared[1][3]
    expect(page.locator("main > p").first).to_contain_text("after late penalties, is 4 out of")
    grid = page.locator("#grid tbody tr")
    expect(grid.first).to_contain_text("Sum for mean")
    page.locator("#grid").get_by_role("button", name="Student").click(click_count=2)
    expect(grid.first.locator("th")).to_have_text("s19")
    scores = np.array(
        [[float(row[q]) for q in ("centre", "double", "offsets")] for row in exported(cli).values()]
    )
    r = np.corrcoef(scores[:, 0], scores[:, 1:].sum(axis=1))[0, 1]
    questions = rows(page, "questions")
    assert questions[0][2:] == ["35%", "0", f"{r:.2f}"] and questions[3][-1] == "not fully marked"
    late, crashed = rows(page, "students")[:2]
    assert "1 day (−3)" in late and "crashed the kernel" in crashed[4] and "x.ipynb" in crashed[5]
    assert len(requested) == 1


def test_a_small_class_has_no_discrimination_and_feedback_fits_a_phone(course, cli, page):
    submit(course, "s1", {"offsets-answer": "pd.DataFrame([range(19)]) * 1e6  # " + "long " * 50})
    cli("grade", "mini")
    cli("report", "mini")
    page.goto((course / "report-mini.html").as_uri())
    expect(page.locator("#questions")).to_contain_text(
        "Discrimination is left out: with fewer than 20"
    )
    cli("feedback", "mini", "--allow-unmarked")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((course / "feedback/s1/mini/mini.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_feedback_has_each_remark_beside_the_code_and_a_way_back(course, cli, page):
    submit(course, "s1", SUMMED)
    cli("grade", "mini")
    mark_in_formgrader("s1", "why", 3, "Say **why** $ x_i $ cancel.")
    cli("feedback", "mini")
    page.goto((course / "feedback/s1/mini/mini.html").as_uri())
    page.locator(".marks").get_by_role("link", name="1. The centre").click()
    beside = page.locator(".verdict")
    expect(page.locator(".answer").first).to_be_in_viewport(ratio=1)
    expect(beside.first.get_by_text("Sum for mean")).to_be_in_viewport()
    expect(beside.last.locator(".comment p strong, .comment math")).to_have_count(2)
    beside.first.get_by_role("link", name="Back to your marks").click()
    expect(page.locator("#mark-centre")).to_be_in_viewport()


def test_full_marks_fall_in_the_top_band():
    assert score_bands([0, 0.99, 1, 9, 10, 12], 10) == [2, 1, 0, 0, 0, 0, 0, 0, 0, 3]


@pytest.mark.parametrize(
    ("text", "has", "lacks"),
    [
        ("$a_1 * b_2 * c$", "<msub>", "<em>"),
        ("from $5 to $10", "$5 to $10", "<math"),
        ("$ x $", "<mi>x</mi>", "$"),
        ("\\begin{align} a &= b \\\\ c &= d \\end{align}", "<mtable", "begin"),
        ("$a \\qquad b$", "<mspace", "qquad"),
        ("`$x$`", "<code>$x$</code>", "<math"),
        ("$\\frac{1$ and $x^$", "and", "<script"),
        ("![sketch](attachment:a.png)", 'src="data:image/png;base64,AAAA"', "attachment"),
    ],
)
def test_mathematics_prices_and_pasted_pictures(text, has, lacks):
    html = student_markdown(text, {"a.png": "data:image/png;base64,AAAA"})
    assert has in html and lacks not in html


def test_it_agrees_with_the_export_and_counts_nothing_that_staff_set_aside(course, cli, page):
    names = ["absent", "asks", "excused", "given", "overridden", "summed", "tripled"]
    cli("roster", write(course / "class.csv", "\n".join(["username", *names])))
    submit(course, "asks", SUMMED)
    for student in ("excused", "overridden", "summed"):
        submit(course, student, SUMMED)
    submit(course, "tripled", TRIPLED)
    cli("grade", "mini")
    cli("excuse", "mini", "excused")
    cli("give", "mini", "given", "9")
    mark_in_formgrader("overridden", "centre", 2)
    mark_in_formgrader("asks", "why", 4)
    cli("waive", "mini", "double")
    submit(course, "asks", {"why": "Rewritten, so its mark waits for another look."})
    cli("grade", "mini")
    cli("report", "mini")
    page.goto((course / "report-mini.html").as_uri())

    ruled = {s: exported(cli)[s]["status"] for s in ("absent", "excused", "given")}
    assert ruled == {"absent": "missing", "excused": "excused", "given": "given"}
    counts = "4 graded, 0 not graded, 1 missing, 1 excused, 1 given."
    expect(page.locator("main > p").first).to_contain_text(counts)
    assert rows(page, "mistakes") == [["1", "Sum for mean", "1. The centre"]]
    needs = [cell.split()[-1] for cell in page.locator("#grid tbody th").all_inner_texts()]
    assert needs[:3] == ["absent", "summed", "given"] and "excused" not in needs
    assert rows(page, "grid")[needs.index("asks")][0] == "100%"
