"""Every page of the demo's course, under axe-core, on a phone's width and by keyboard."""

import pytest

from tests.serving.site import checked, serving, upload
from tests.staff.office import run, staff_link
from tests.support import ROOT, shell, unavailable

AXE = ROOT / ".venv/axe/node_modules/axe-core/axe.min.js"
ASSIGNMENT = "household-exercises"
SERIOUS = """async () => (await axe.run()).violations
    .filter((one) => ["serious", "critical"].includes(one.impact))
    .map((one) => `${one.id}: ${one.nodes[0].html.slice(0, 120)}`)"""
UNFOLD = "document.querySelectorAll('details').forEach((one) => { one.open = true; })"
NOTE_FOCUS = "addEventListener('focusin', (event) => { event.target.dataset.reached = 1; })"
CONTROLS = "a[href], button, input, select, textarea, summary"


def faults_of(page):
    page.evaluate(AXE.read_text())
    page.evaluate(UNFOLD)
    faults = []
    for width in (360, 1366):
        page.set_viewport_size({"width": width, "height": 650})
        faults += page.evaluate(SERIOUS)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"wider than {width}")
    page.evaluate(NOTE_FOCUS)
    controls = page.locator(CONTROLS).locator("visible=true")
    for _ in range(controls.count() + page.locator("[tabindex], pre, .output").count() + 4):
        page.keyboard.press("Tab")
    missed = controls.evaluate_all("(all) => all.filter((one) => !one.dataset.reached)")
    return faults + ["a control that Tab does not reach"] * bool(missed)


@pytest.mark.slow
def test_every_page(tmp_path, cli, page, monkeypatch):
    if not AXE.is_file():
        unavailable("axe-core is not installed: run `make verify`, with npm")
    shell("clusterlab", "demo", root := tmp_path / "course")
    monkeypatch.chdir(root)
    cli("release", "pca")
    cli("links")
    work = sorted(root.glob(f"submitted/*/{ASSIGNMENT}/*.ipynb"))
    found = {}

    def look(name, url=None):
        if url:
            page.goto(url)
        found[name] = faults_of(page)

    with serving(root) as server:
        staff = staff_link(cli, server.url, "Instructor", "--instructor")
        look("assignments", staff)
        look("not released", f"{staff}geodemographics/week")
        look("report", f"{staff}{ASSIGNMENT}/report")
        look("marking index", f"{staff}{ASSIGNMENT}/?who={work[1].parts[-3]}")
        answers = page.locator("#found a").evaluate_all("(all) => all.map((one) => one.href)")
        for number, address in enumerate(answers[:1] + answers[-3:]):
            look(f"answer {number}", address)
        look("week", f"{staff}{ASSIGNMENT}/week")
        run(page, "excuse", "not finished", student="nobody")
        look("a refused step")
        page.route("**/progress", lambda route: route.abort())
        page.locator("form#grade button").click()
        page.locator("progress").wait_for()
        look("a running step")
        page.unroute("**/progress")

        own = server.link(root, work[1].parts[-3], "")[:-1]
        look("a student's assignments", own)
        look("a student's page", f"{own}{ASSIGNMENT}/")
        look("feedback", f"{own}{ASSIGNMENT}/feedback")
        look("before a hand-in", f"{own}pca/")
        notebook = (root / "release/pca/pca.ipynb").read_text()
        upload(f"{own}pca/", notebook.replace("raise NotImplementedError()", "x = 1"), "pca.ipynb")
        checked(f"{own}pca/")
        look("hints", f"{own}pca/")
        look("no page", f"{own}nothing/")
    assert {name: faults for name, faults in found.items() if faults} == {}
