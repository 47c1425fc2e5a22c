from contextlib import ExitStack, closing

import pytest

from support.browser import PATIENCE_MS, chromium
from support.checker_page import PHONE
from support.commands import run


@pytest.fixture(scope="module")
def tab():
    """Gives a tab with these settings, and the faults seen in it. Tests with none share one, to save time."""
    with chromium() as browser, ExitStack() as contexts:
        tabs, faults = {}, []

        def new_tab(before="", **settings):
            context = contexts.enter_context(closing(browser.new_context(offline=True, **PHONE | settings)))
            context.set_default_timeout(PATIENCE_MS)
            context.add_init_script(before)
            context.on("console", lambda message: message.type == "error" and faults.append(message.text))
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("request", lambda it: it.is_navigation_request() or faults.append(it.url))
            return context.new_page()

        def get(**settings):
            if repr(settings) not in tabs:
                tabs[repr(settings)] = new_tab(**settings)
            return tabs[repr(settings)], faults

        yield get


@pytest.fixture
def opened(tab, tmp_path):
    """Opens what the command writes with these options. A request, or an error in the console, fails."""

    def open_page(*options, **settings):
        run("dispute", "checker", "--html", *options, "-o", path := tmp_path / "check.html")
        page, open_page.faults = tab(**settings)
        open_page.faults.clear()
        page.goto(path.as_uri())
        return page

    yield open_page
    assert open_page.faults == []


@pytest.fixture
def page(opened):
    return opened()
