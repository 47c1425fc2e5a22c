"""Who may use each of the console's routes, and what no page may show."""

import re

import pytest

from housebook.engine.round import Stake
from housebook.present.games.cards import face
from housebook.rules.loader import load_text
from housebook.server.access import GuardedRoute
from support.casino import Casino
from support.service import Served

USERS = {"admin": "admin", "manager": "manager1", "auditor": "auditor", "dealer": "dealer"}

# Written from the table of roles in the manual, and not from the code.
MAY = {
    "admin manager auditor dealer": "home logout password_page change_own_password "
    "second_factor_page enrol_own_factor",
    "admin": "new_user give_tables reset_password disable revoke new_token "
    "backups_page back_up_now save_backup roll_over_now reset_factor require_factor",
    "admin manager auditor": "users_page user_page evidence_page save_key save_checkpoint upkeep_page",
    "manager": "suspend_or_resume set_limits close_for_good roll_back approve_or_reject void "
    "answer_failure answer_damage",
    "manager auditor": "table_page rules_list rules_page par_sheet editor_page edit changes_page change_page "
    "withdraw adjust_in_earlier_log search_page round_page card_styles statement_page save_dispute_file "
    "adjust reconcile_page reconcile_upload save_findings compliance_page run_check return_plot "
    "printable_check save_pack reports_page run_verification check_dispute_file save_digest save_checker "
    "mispayments_page meters_page propose_meter_change correct checks_page check_page save_kept_pack "
    "complaints_page complaint_page complain uphold_or_reject sign_off_manual_check",
}
ROLES = {name: roles.split() for roles, names in MAY.items() for name in names.split()}
NAMED = {
    "table": "main",
    "round": "main-1",
    "seat": "1",
    "id": "C1",
    "action": "open",
    "name": "showdown-five",
    "user": "dealer",
    "role": "dealer",
    "check": "1",
    "requirement": "rng",
    "decision": "reject",
}


def routes(served, method=None):
    return [
        route
        for route in served.app.routes
        if isinstance(route, GuardedRoute)
        and route.endpoint.__module__.startswith("housebook.server.console")
        and route.path != "/login"
        and method in (None, *route.methods)
    ]


def path_of(route, **named):
    return route.path.format_map(NAMED | named)


def csrf_of(someone):
    return someone.hidden("/password", "/logout")["csrf"]


def test_every_route_is_tried_with_every_role_and_with_none(served, casino, person):
    assert {route.name for route in routes(served)} == ROLES.keys()
    people = {role: person(user) for role, user in USERS.items()}
    size = casino.floor.journal.store.size  # after the sign-ins, which are logged
    tokens, nobody = {role: csrf_of(someone) for role, someone in people.items()}, person(None)
    for route in sorted(routes(served), key=lambda route: route.name == "logout"):
        (method,) = route.methods
        # A write names a user who does not exist and fills in nothing, so the shared log stays as it is.
        path = path_of(route, user="nobody") if method == "POST" else path_of(route)
        reply = nobody.client.request(method, path)
        assert (reply.status_code, reply.headers["location"].partition("?")[0]) == (303, "/login"), path
        for role, someone in people.items():
            reply = someone.client.request(method, path, headers={"x-csrf-token": tokens[role]})
            if role in ROLES[route.name]:
                assert reply.status_code in (200, 303, 404, 409, 422), (path, role, someone.words(reply))
            else:
                assert reply.status_code == 403 and "needs the role" in reply.text, (path, role)
    assert casino.floor.journal.store.size == size


def test_no_form_is_taken_without_its_own_sessions_token(served, person):
    people, others = {role: person(user) for role, user in USERS.items()}, csrf_of(person("manager2"))
    for route in routes(served, "POST"):
        for fields in ({"reason": "x"}, {"csrf": ""}, {"csrf": others}):
            reply = people[ROLES[route.name][0]].client.post(path_of(route), data=fields)
            assert reply.status_code == 403 and "out of date" in reply.text, route.path


def test_an_auditor_can_check_rules_but_not_propose_them(casino, person):
    auditor, fields = person("auditor"), {"yaml": "name: x\nextends: showdown-five", "other_tables": "theirs"}
    checked = auditor.send("/editor", "/editor", **fields)
    assert "Only a manager can propose rules." in checked.text
    stamp = person("manager1").send("/editor", "/editor", **fields)
    fields |= {"checked": auditor.hidden(stamp, "/editor")["checked"], "do": "propose", "reason": "Mine"}
    made = casino.floor.state.changes_made
    assert auditor.send(checked, "/editor", **fields).status_code == 403
    assert casino.floor.state.changes_made == made


def test_a_dealer_is_told_to_use_the_api_and_an_admin_lands_on_the_users(person):
    assert "Dealers use the API" in person("dealer").read("/")
    assert "Add a user" in person("admin").read("/")


def test_no_page_shows_a_hidden_card_or_the_seed_of_an_open_round(served, casino, person):
    casino.approve_rules("unseen")
    round = casino.start("unseen", [Stake("shy", 500), Stake("other", 500)])
    casino.bet(round)
    deal, manager = casino.floor.dealing.deal_of(round), person("manager1")
    hidden = [card for card in deal.deck if card != deal.round.started.upcard]
    assert len(hidden) >= 14

    def shown():
        paths = [path_of(route, round=round, table="unseen") for route in routes(served, "GET")]
        paths = [path for path in paths if "unseen" in path] + ["/", f"/rounds/{round}?step=1"]
        paths += ["/rounds?player=shy", "/rounds?player=shy&format=csv"]
        text = " ".join(manager.get(path).text for path in paths)
        text = re.sub(r"\bAs (agreed|of|a)\b", "", text)  # no ace of spades
        seen = re.sub(r'(?<!aria-label)="[^"]*"', "", text)  # the outlines of suits look like cards
        suits = dict(zip("cdhs", "♣♦♥♠", strict=True))
        cards = [
            card
            for card in hidden
            if re.search(rf"\b{card}\b|{face(card).name}|{face(card).corner}{suits[card[1]]}", seen)
        ]
        return cards, deal.seed.hex() in text

    assert shown() == ([], False)
    manager.send(f"/rounds/{round}", f"/rounds/{round}/void", reason="Stuck")
    cards, seed = shown()  # the same search finds them once the round has ended
    assert len(cards) >= 14 and seed


def test_other_peoples_text_stays_text(casino, person):
    text = '"><i>x</textarea>\u202e'
    loaded = load_text("name: odd\nextends: showdown-five\ndescription: '\"><i>x</textarea>'", "odd.yaml")
    office = casino.floor.office
    change = office.propose("manager1", loaded.rules, (), ["odd"], text).proposal.change
    office.approve("manager2", change, text)
    casino.floor.staff.assign("admin", "dealer", [*casino.floor.state.users["dealer"].tables, "odd"])
    round = casino.start("odd", [Stake(text[:-1], 500), Stake("=1+1", 500)])
    casino.floor.tables.void("manager1", round, text)
    adjustment = office.adjust("auditor", round, 1, "1", text).proposal.change
    manager, digest = person("manager1"), casino.floor.state.tables["odd"].tenure.rules
    paths = f"/ /tables/odd /rules /rules/{digest} /editor?start={digest} /changes /changes/{change} "
    paths += f"/changes/{adjustment} /rounds?table=odd /rounds/{round}"
    replies = [
        *map(manager.get, paths.split()),
        manager.get("/rounds", player=text[:-1]),
        manager.get("/reports", format="csv", report="voids", to=text[:-1]),
        manager.get('/users/"><i>x'),
        manager.send("/editor", "/editor", yaml=text[:-1], other_tables=text[:-1]),
        manager.send("/reconcile", "/reconcile", {"file": ("<i>x.csv", b"")}, rules="caribbean-stud"),
        person(None).post("/login", {"user": text[:-1], "password": "wrong"}),
    ]
    for reply in replies:
        assert "&lt;i&gt;x" in reply.text and "<i>" not in reply.text, reply.url
        assert "\u202e" not in reply.text, reply.url
    assert "'=1+1" in manager.get("/rounds", table="odd", format="csv").text


@pytest.mark.parametrize("junk", ["%00", "9" * 30, "main-" + "9" * 30])
def test_an_address_that_makes_no_sense_gets_a_page_and_no_fault(served, person, junk):
    manager, names = person("manager1"), "step skip after from hand start game run id lang ante table round"
    for route in (it for it in routes(served, "GET") if "manager" in ROLES[it.name]):
        query = "&".join(f"{name}={junk}" for name in names.split())
        reply = manager.get(f"{path_of(route, **dict.fromkeys(NAMED, junk))}?{query}")
        assert reply.status_code in (200, 404, 422), (route.path, manager.words(reply))


@pytest.mark.parametrize("mode", ["test", "live"])
def test_an_empty_floor_says_what_to_do_and_a_test_log_is_marked(tmp_path, person, mode):
    with Casino(tmp_path, mode=mode) as casino, Served(casino.floor) as served:
        manager = person("manager1", at=served)
        assert "There are no tables yet." in manager.read("/")
        for path in ("/", "/changes", "/compliance", "/reports", "/evidence", "/users"):
            assert ("Test log." in manager.read(path)) == (mode == "test")
        assert "Harbour Casino" not in person(None, at=served).read("/login")
