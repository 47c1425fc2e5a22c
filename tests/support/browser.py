"""Chromium and axe-core, for the tests and the scripts that look at the console."""

import os
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from support.casino import PASSWORD

AXE = Path(__file__).parents[2] / ".venv" / "tools" / "axe.min.js"
PATIENCE_MS = 120_000
_OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


def _lacks(tool):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"There is no {tool}. Run scripts/get_test_tools.sh."
    )


@contextmanager
def chromium():
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    with sync_playwright() as playwright:
        names.append(playwright.chromium.executable_path)
        path = next(filter(None, map(shutil.which, filter(None, names))), None) or _lacks("Chromium")
        with closing(
            playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *_OFFLINE.split()])
        ) as browser:
            yield browser


def axe_source():
    return AXE.read_text() if AXE.exists() else _lacks("axe-core")


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def sign_in(page, user):
    page.get_by_label("User name").fill(user)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Sign in")
