"""A served course with staff links, the real nginx in front of it, and steps on the week's page."""

import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.serving.site import until
from tests.support import unavailable

# The manual's settings, without the certificate.
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
    server {{
        listen 127.0.0.1:{port};
        client_max_body_size 500m;
        location /lab/ {{ proxy_pass {url}/; proxy_set_header Host $http_host; }}
    }}
}}
"""


@contextmanager
def behind_a_prefix(url):
    """Yield the address at which nginx offers this server."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx:
        unavailable("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(NGINX.format(port=port, url=url))
        with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                until(Path(folder, "nginx.pid").exists, seconds=20)
                yield f"http://127.0.0.1:{port}/lab"
            finally:
                proxy.terminate()


def staff_link(cli, url, name, *options):
    return cli("links", "--url", url, "--staff", name, *options).split()[0]


def run(page, task, ending="is done", **fields):
    """Unfold a form, fill it in and send it. Return what its command said."""
    form = page.locator(f"form#{task}")
    for name, value in fields.items():
        field = unfolded(form.locator(f"[name={name}]"))
        if isinstance(value, Path):
            field.set_input_files(value)
        elif value is True:
            field.check()
        else:
            field.fill(value)
    return sent(page, unfolded(form.locator("button")), ending)


def unfolded(element):
    for fold in element.locator("xpath=ancestor::details").all():
        if fold.get_attribute("open") is None:
            fold.locator("summary").first.click()
    return element


def sent(page, button, ending="is done"):
    with page.expect_navigation():
        button.press("Enter")
    expect(page.locator("#ending")).to_be_visible(timeout=120_000)
    said = page.locator("#result").inner_text()
    assert ending in page.locator("#ending").inner_text(), said
    return said


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return Path(download.value.path()).read_bytes()


def next_step(page):
    return page.locator(".step.next > summary strong").inner_text()
