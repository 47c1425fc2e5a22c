"""A tour of every page of the console. Pages are found from the application's routes.

A route with a new path parameter needs an example in PARAMETERS, or its addresses in ADDRESSES. A page that
only a form leads to needs a step in `_after_forms`.
"""

from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pyotp

from housebook.engine.round import Stake
from housebook.floor.floor import Floor
from housebook.floor.rollover import rollover
from housebook.rules.loader import load_text
from housebook.server.access import API, GuardedRoute
from support.browser import PATIENCE_MS, press, sign_in
from support.by_hand import by_hand, record, seat
from support.casino import PASSWORD, Casino
from support.service import Served, eventually

PHONE, DESK = {"width": 360, "height": 700}, {"width": 1280, "height": 850}
USERS = {"manager": "manager2", "admin": "admin", "auditor": "auditor", "dealer": "dealer"}
PARAMETERS = {
    "table": "main",
    "round": "main-1",
    "seat": "1",
    "id": "C2",
    "check": "1",
    "user": "dealer",
    "name": "caribbean-stud",
}
# Where one route shows pages of several kinds. These are visited as well.
ADDRESSES = {
    "/editor": ["/editor?start=three-card-poker", "/editor?start=caribbean-stud-progressive&tab=yaml"],
    "/changes/{id}": ["/changes/C3"],
    "/complaints/{id}": ["/complaints/K1"],
    "/rounds": ["/rounds?table=main"],
    "/rounds/{round}": ["/rounds/ride-1", "/rounds/pit-1", "/rounds/main-1?chain=true"],
    "/reports": ["/reports?report=performance&format=html"],
    "/tables/{table}": ["/tables/pit"],
}
# A route is toured as the first role that may see it. These have other forms for a later one.
AGAIN = {"admin": ["/users/dealer"]}
_ROUNDS = b"round,player,dealer,ante,decision,net\n1,Js Jh 4d 4c 9s,As Kh Qd 8c 2d,10,bet,40\n"


@contextmanager
def busy_casino(folder):
    """A service with something on every page."""
    with Casino(folder) as casino:
        casino.approve_rules("main", "caribbean-stud-progressive")
        casino.play(1)
        casino.close()  # after a rollover with no service, two logs each have a main-1
        first, casino.path = casino.path, folder / "next.db"
        rollover(first, casino.path, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
        casino.floor = Floor(casino.path, clock=casino.clock)
        casino.approve_rules("ride", "let-it-ride")
        casino.play(1000, stakes=[Stake("guest-1", 1000, {"jackpot": 100}), Stake("guest-2", 500)])
        casino.start("ride", seats=2)
        casino.floor.complaints.open("auditor", "main-1", 2, "payout", reference="ZD-1")
        casino.approve_rules("pit", by_hand())
        record(casino, seat(paid="1"), table="pit")
        rules = load_text("name: vip\nextends: caribbean-stud\npaytable: generous", "vip.yaml").rules
        casino.floor.office.propose("manager1", rules, (), ["main"], "A better paytable")
        with Served(casino.floor) as served:
            served.token("dealer")
            totals = served.service.totals  # so that the tour sees Floor's figures and plots
            eventually(lambda: totals.overview and not totals.overview.unknown_edges, 300)
            yield served


def page_routes(served):
    routes = [route for route in served.app.routes if isinstance(route, GuardedRoute)]
    return [route for route in routes if "GET" in route.methods and not route.path.startswith(API)]


def tour(browser, served, enrols="manager1", **options):
    """Yields a name and the browser's page, for each page in turn. `options` are the browser's.

    At the end, the user `enrols` sets up a second factor. So each tour of one service needs its own.
    """
    with closing(browser.new_context(base_url=served.url, **options)) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, links = context.new_page(), []
        left = page_routes(served)
        for role, user in USERS.items():
            context.clear_cookies()
            page.goto("/login")
            if role == "manager":
                yield "login", page
            sign_in(page, user)
            yield f"start page of the {role}", page
            for name in _after_forms(page, user) if role == "manager" else ():
                links[:0] = _links(page)
                yield name, page
            for route in [route for route in left if role in route.access.roles]:
                left.remove(route)
                for address in _addresses(page, route, links):
                    assert page.goto(address).ok, address
                    links[:0] = _links(page)
                    yield urlsplit(address).path if address.startswith("http") else address, page
            for address in AGAIN.get(role, ()):
                assert page.goto(address).ok, address
                yield f"{address} for the {role}", page
        _enrol(page, enrols, served.floor.journal.clock)
        yield "recovery codes", page
        assert all("wallet" in route.access.roles or not route.access.roles for route in left)


def _addresses(page, route, links):
    """None for a download. A route that needs a query is reached by a link from another page."""
    assert set(route.param_convertors) <= set(PARAMETERS), f"{route.path} needs an example in PARAMETERS"
    path = route.path_format.format_map(PARAMETERS)
    for address in [path, *(link for link in links if route.path_regex.match(urlsplit(link).path))]:
        if (reply := page.request.get(address, headers={"accept": "text/html"})).ok:
            is_page = "text/html" in reply.headers.get("content-type", "")
            is_page = is_page and "attachment" not in reply.headers.get("content-disposition", "")
            return [address, *ADDRESSES.get(route.path, ())] if is_page else []
    assert route.path in ADDRESSES, f"{path} gives {reply.status}. Give it an address that works in ADDRESSES"
    return ADDRESSES[route.path]


def _links(page):
    return page.eval_on_selector_all("a[href], img", "all => all.map(it => it.href ?? it.src)")


def _unfold(page):
    page.eval_on_selector_all("details", "all => all.forEach(it => it.open = true)")


def _enrol(page, user, clock):
    page.context.clear_cookies()
    page.goto("/login")
    sign_in(page, user)
    page.goto("/second-factor")
    secret = page.locator("[name=otp_secret]").input_value().replace(" ", "")
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("Code from the new key").fill(pyotp.TOTP(secret).at(clock() // 1000))
    press(page, "Set up the second factor")


def _after_forms(page, user):
    """Leaves the browser on each page that only a form leads to, and yields its name."""
    page.goto("/editor?start=caribbean-stud-progressive&table=main")
    page.get_by_label("Pay for a flush", exact=True).fill("1,500 to 1")
    press(page, "Check the rules")
    yield "editor with a wrong value"
    page.get_by_label("Pay for a flush", exact=True).fill("6:1")
    page.get_by_label("Name", exact=True).fill("harbour-stud")
    page.context.clear_cookies()
    press(page, "Check the rules")
    yield "sign-in has ended"
    sign_in(page, user)
    yield "signed in again"
    press(page, "Send the form")
    yield "editor after a check"
    page.evaluate("sessionStorage.clear()")  # or the editor would offer that edit again

    page.goto("/rounds/main-1")
    _unfold(page)
    adjustment = page.locator('form[action$="/adjustments"]')
    adjustment.get_by_label("Seat", exact=True).select_option("1")
    adjustment.get_by_label("Amount").fill("99999")
    adjustment.get_by_label("Reason").fill("Goodwill")
    press(page, "Propose the adjustment")
    yield "adjustment to confirm"

    page.goto("/compliance")
    _unfold(page)
    page.get_by_label("Jurisdiction").select_option(label="Malta")
    press(page, "Run the check")
    yield "compliance result"

    page.goto("/reconcile")
    page.locator("select[name=rules]").select_option("caribbean-stud")
    page.locator("input[type=file]").set_input_files(
        {"name": "day.csv", "mimeType": "text/csv", "buffer": _ROUNDS}
    )
    with page.expect_navigation():
        page.get_by_role("button", name="Check the spreadsheet").click()
    yield "reconciliation"

    page.goto("/evidence")
    _unfold(page)
    file = {"name": "round.json", "mimeType": "application/json"}
    form = page.locator('form[action="/evidence/dispute-file"]')
    form.locator("[name=file]").set_input_files(
        file | {"buffer": page.request.get("/rounds/main-1/dispute-file").body()}
    )
    with page.expect_navigation():
        form.locator("button").click()
    yield "dispute file checked"

    page.goto("/tables/nowhere")
    yield "not found"
