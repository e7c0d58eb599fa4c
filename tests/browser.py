"""Find a Chromium for the tests. Run as a script, it downloads Playwright's if there is none."""

import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright


def find_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, names)), None)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        found = find_chromium(playwright)
    if not found:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
