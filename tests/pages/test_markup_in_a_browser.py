"""Students' markup runs nowhere: not in our pages, and not in formgrader, whose button is tried too."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.marking.test_browser import marking
from tests.support import ENV, answered, at, exported, loose, write

RUN = "window.ran=1"
MARKUP = f"""Shown <script>{RUN}</script> as text.

<img src=x onerror="{RUN}"> <svg onload="{RUN}"></svg> <iframe srcdoc="<script>top.ran=1</script>"></iframe>

[link](javascript:{RUN}) ![remote](http://example.invalid/a.png) </div><style>body{{display:none}}</style>

$\\href{{javascript:{RUN}}}{{x}}$ $\\text{{</math><img src=x onerror={RUN}>}}$ $$<script>{RUN}</script>$$

```
</code></pre><script>{RUN}</script>
```"""
OUTPUTS = f"""
from IPython.display import HTML, SVG, Javascript, Latex, Markdown, display
markup = {MARKUP!r}
display(HTML(markup), Markdown(markup), Latex(markup), Javascript({RUN!r}))
display(SVG('<svg xmlns="http://www.w3.org/2000/svg" onload="{RUN}"><script>{RUN}</script></svg>'))
display({{"image/png": '"><script>{RUN}</script>', "text/plain": markup}}, raw=True)
print(markup)
raise type("<script>{RUN}</script>", (Exception,), {{}})("<img src=x onerror={RUN}>")
"""


@contextmanager
def jupyter(course, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=t"]
    homes = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    command = ["jupyter-server", *flags]
    with subprocess.Popen(
        command, cwd=course, env=ENV | homes, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while socket.socket().connect_ex(("127.0.0.1", port)):
                assert server.poll() is None
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def assert_inert(page, shows_answer=True):
    page.wait_for_load_state("load")
    assert page.evaluate("window.ran") is None
    found = page.locator("[onerror], svg[onload], iframe, [href^=javascript], img[src^=http]")
    assert found.count() == 0
    assert (
        page.evaluate(f"[...document.scripts].some(s => s.text.includes({json.dumps(RUN)}))")
        is False
    )
    expect(page.locator("body")).to_be_visible()
    if shows_answer:
        expect(page.locator("body")).to_contain_text(f"Shown <script>{RUN}</script> as text.")


@pytest.mark.slow
def test_in_formgrader_and_in_every_page_of_ours(course, cli, page, tmp_path):
    book = answered(course, {"why": MARKUP, "double-answer": OUTPUTS})
    book["cells"].insert(at(book, "centre"), loose(MARKUP, "raw"))
    book["cells"][at(book, "setup")]["metadata"]["nbgrader"]["grade_id"] = (
        f'"><script>{RUN}</script>'
    )
    write(course / f"submitted/s1/mini/<img src=x onerror={RUN}>.ipynb", book)
    write(course / "submitted/s1/mini/page.html", f"<script>{RUN}</script>")
    cli("roster", write(course / "class.csv", f"username,name\ns1,<img src=x onerror={RUN}>\n"))

    with jupyter(course, tmp_path) as server:
        page.request.get(f"{server}/lab?token=t")  # signs in
        page.goto(f"{server}/formgrader/manage_submissions/mini")
        page.locator("td.autograde a").click()
        expect(page.locator(".modal-title")).to_have_text("Success", timeout=90_000)
        assert exported(cli)["s1"]["automatic"] == "3"
        assert [path.name for path in (course / "autograded/s1/mini").iterdir()] == ["mini.ipynb"]
        page.goto(f"{server}/formgrader/gradebook/mini/mini")
        page.locator("td.name a").first.click()
        assert_inert(page)
        with page.expect_response(lambda reply: reply.request.method == "PUT"):
            page.locator(".nbgrader_cell:has(#why) .full-credit").click()
    assert exported(cli)["s1"]["total"] == "7"

    cli("feedback", "mini")
    cli("report", "mini")
    for name in ("feedback/s1/mini/mini.html", "report-mini.html"):
        # Without the page's own policy, which is only the second line of defence.
        page.set_content((course / name).read_text().replace("Content-Security-Policy", "x"))
        assert_inert(page, shows_answer=name != "report-mini.html")
    with marking() as (address, _):
        page.goto(address)
        page.get_by_role("link", name="4. Why?").click()
        assert_inert(page)
