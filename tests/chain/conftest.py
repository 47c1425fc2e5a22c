from types import SimpleNamespace

import pytest

from support.casino import Casino
from support.chains import back_up, origin_of, roll

DAY = 86_400
JACKPOT = {"side_bets": {"jackpot": 100}}


def open_casino(folder):
    folder.mkdir(exist_ok=True)
    casino = Casino(folder)
    casino.approve_rules("main", "caribbean-stud-progressive")
    return casino


@pytest.fixture(scope="package")
def three(tmp_path_factory):
    """Logs of 1, 2 and 3 March, with 4, 5 and 6 settled rounds, a void in each, and a backup of the second.

    main-1 of the first log has an adjustment in each log, and a rule change waits across a rollover.
    """
    folder = tmp_path_factory.mktemp("three")
    with open_casino(folder) as casino:
        paths, first = [], origin_of(casino.path)
        for day, rounds in enumerate((4, 5, 6), 1):
            office = casino.floor.office
            paths.append(casino.path)
            casino.play(2, **JACKPOT)
            if day == 2:
                backup = back_up(casino, folder / "backups" / "second.db")
                office.approve("manager2", "A2")
                waiting = casino.approve_rules("vip", "oasis", at="2026-03-03T09:00:00.000Z")
            casino.play(rounds - 2, **JACKPOT)
            casino.floor.tables.void("manager1", casino.start(**JACKPOT), f"Fault {day}")
            if day == 1:
                office.adjust("auditor", "main-1", 1, "1", "First")
                office.approve("manager2", "A1")
                office.adjust("auditor", "main-1", 1, "20", "Left pending")
            if day == 3:
                office.adjust("auditor", "main-1", 1, "300", "Late", first)
                office.approve("manager2", "A3")
            else:
                casino.clock.advance(DAY - 7 * 3600 * (day == 1))
                roll(casino, folder / f"log{day + 1}.db")
                casino.clock.advance(7 * 3600 * (day == 1))
    return SimpleNamespace(paths=paths, origins=list(map(origin_of, paths)), backup=backup, waiting=waiting)


@pytest.fixture
def restored(tmp_path):
    """Three rounds, a backup, two more rounds and an approval that are lost, a restore, and one round."""
    with open_casino(tmp_path / "live") as casino:
        casino.play(3, **JACKPOT)
        casino.floor.office.adjust("auditor", "main-1", 1, "5", "Mispaid")
        backup = back_up(casino, tmp_path / "backups" / "night.db")
        casino.clock.advance(3600)
        casino.play(2, **JACKPOT)
        casino.floor.office.approve("manager1", "A1")
        casino.close()
        whole = casino.path.rename(tmp_path / "recovered.db")
        casino.clock.advance(3600)
        new = roll(casino, tmp_path / "live" / "new.db", source=backup)
        casino.play(1, **JACKPOT)
        yield SimpleNamespace(casino=casino, backup=backup, whole=whole, new=new, old=origin_of(backup))
