import shutil

import pytest

from housebook.engine.round import Move, Stake
from support.casino import Casino, Clock, played

MARKUP = '=cmd|"<script>alert(1)</script>"\x1b[2J'


@pytest.fixture(scope="session")
def _harbour(tmp_path_factory):
    """A live log in Malta, whose gaming day starts at 06:00.

    main-1 to main-40 are three seats of oasis, every hour from 14:00 on 1 March 2026. In main-41 seat 1
    exchanges two cards and both seats bet; it has an approved, a rejected and a pending adjustment.
    main-42 is void, main-43 is open, and pot-1 to pot-8 are showdowns.
    """
    with Casino(tmp_path_factory.mktemp("harbour"), clock=Clock("2026-03-01T12:00:00.000Z")) as casino:
        casino.approve_rules("main", "oasis")
        casino.approve_rules("pot", "showdown-seven")
        casino.play(40, every=3600, seats=3)
        tables, office = casino.floor.tables, casino.floor.office
        casino.start(stakes=(Stake("first-guest", 1000), Stake("second-guest", 700)))
        tables.decide("dealer", "main-41", Move(1, "exchange", (1, 3)))
        casino.clock.advance(7)
        casino.bet("main-41", 1)
        casino.bet("main-41", 2)
        office.adjust("auditor", "main-41", 1, "5", "Goodwill <b>gesture</b>")
        office.approve("manager1", "A1")
        office.adjust("auditor", "main-41", 1, "100", "Asked for more")
        office.reject("manager1", "A2", "Too much")
        office.adjust("auditor", "main-41", 2, "3", "Private to the other seat")
        casino.start(stakes=(Stake(MARKUP, 500), Stake("second-guest", 500)))
        tables.void("manager1", "main-42", "=<i>Spill</i> by Second-Guest\x1b[31m")
        casino.play(8, "pot", seats=3)
        casino.start()
    return casino.path


@pytest.fixture
def harbour(_harbour, tmp_path):
    """A copy of its own for each test, with the key that a forger needs."""
    return shutil.copytree(_harbour.parent, tmp_path / "harbour") / _harbour.name


@pytest.fixture(scope="session")
def _seeded(tmp_path_factory):
    return played(tmp_path_factory.mktemp("seeded") / "test.db", "caribbean-exchange", 60, seats=2)


@pytest.fixture
def seeded(_seeded, tmp_path):
    """A test log of 60 two-seat rounds, whose cards are the same in every run."""
    return shutil.copytree(_seeded.parent, tmp_path / "seeded") / _seeded.name


@pytest.fixture
def markup():
    return MARKUP
