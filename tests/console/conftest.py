import re
from html import unescape

import pytest

from support.casino import PASSWORD, Casino
from support.service import Served


@pytest.fixture(scope="package")
def casino(tmp_path_factory):
    """Shared, since a worker is slow to start. A test that changes a table opens its own."""
    with Casino(tmp_path_factory.mktemp("console")) as casino:
        casino.approve_rules("main")
        casino.play(1000, seats=2)
        yield casino


@pytest.fixture(scope="module")
def served(casino):
    """Not for longer, or its threads would meet the faults that other tests plant in the whole process."""
    with Served(casino.floor) as served:
        yield served


class Person:
    """A browser with no JavaScript: it loads a page, and sends one of its forms."""

    def __init__(self, served, user, password=PASSWORD):
        self.client = served.browser(user, password) if user else served.client()
        self.client.headers["accept"] = "text/html"

    def get(self, path, **query):
        return self.client.get(path, params=query or None, follow_redirects=True)

    def read(self, path, **query):
        reply = self.get(path, **query)
        assert reply.status_code == 200, self.words(reply)
        return self.words(reply)

    def hidden(self, page, action):
        """The hidden fields of a form, on a page or at its path."""
        page = self.get(page) if isinstance(page, str) else page
        form = re.search(f'<form[^>]* action="{re.escape(action)}".*?</form>', page.text, re.DOTALL)
        assert form, f"no form for {action} in: {self.words(page)}"
        fields = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', form[0])
        return {name: unescape(value) for name, value in fields}

    def post(self, action, fields, files=None):
        return self.client.post(action, data=fields, files=files, follow_redirects=True)

    def send(self, page, action, files=None, **fields):
        return self.post(action, self.hidden(page, action) | fields, files)

    @staticmethod
    def words(reply):
        text = re.sub(r"</?(a|b|code)\b[^>]*>", "", reply.text)
        return " ".join(unescape(re.sub(r"<[^>]+>", " ", text)).split())


@pytest.fixture
def person(served):
    return lambda user, password=PASSWORD, at=served: Person(at, user, password)
