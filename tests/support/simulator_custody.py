"""The simulator's backups, restores and rollovers. Each fails, or is killed, at a step chosen at random."""

import shutil
from contextlib import contextmanager, suppress

from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.floor.backup import backup
from housebook.floor.floor import Floor
from housebook.floor.live_rollover import open_newest, roll_over_live
from housebook.floor.rollover import rollover
from support.failing_steps import failing_at
from support.refusals import refused
from support.simulator_books import entries_and_rules

# More than any of them has, so that each step can be chosen, and sometimes none is.
STEPS = {"backup": 20, "rollover": 100, "live rollover": 130, "rollover after a restore": 85}


def as_admin(*_):
    return "admin"


@contextmanager
def interrupted(history, what, folder, **how):
    number, kill = history.random.randrange(STEPS[what]), history.random.random() < 0.5
    refusal = None
    with failing_at(number, folder, kill=kill, **how) as fault:
        try:
            yield fault
        except (Refusal, OSError) as error:
            refusal = error
    if fault.step:
        history.seen.update([f"{what}: {'killed' if kill else 'failed'}", (what, number)])
    else:
        assert refusal is None, refusal
        history.seen[f"{what}: untroubled"] += 1
        history.seen.update((what, "has", step) for step in range(fault.count))


def back_up(history):
    """Beside the running writer."""
    (folder := history.folder / "backups").mkdir(exist_ok=True)
    if history.backup:
        history.backup.unlink()
    copy = history.backup = folder / "copy.db"
    with interrupted(history, "backup", folder):
        backup(history.path, copy, None, as_admin)
    if not copy.exists():
        backup(history.path, copy, None, as_admin)
        assert list(folder.iterdir()) == [copy], "a repeated backup left a draft"
    assert read(copy, lambda log: log.head) == history.floor.journal.store.head, "a backup lacks entries"
    history.seen["backups"] += 1


def void_open_rounds(history):
    for round in list(history.floor.state.open_rounds.values()):
        history.floor.tables.void("manager1", round.started.round, "Rolling over")


def roll_over_while_playing(history):
    """After a failure the same floor plays on, and after a kill the same command line starts."""
    old, floor = history.path, history.floor
    new = old.with_name(f"{len(history.earlier) + 1}.db")
    if floor.state.open_rounds:
        with refused("round_open", min(floor.state.open_rounds)):
            roll_over_live(floor, "admin", new, wait=0)
    void_open_rounds(history)
    numbers = dict(floor.state.rounds)
    with interrupted(history, "live rollover", history.folder, before_restart=floor.close) as fault:
        roll_over_live(floor, "admin", new, wait=0)
    if fault.files:
        history.floor = floor = open_newest(old, clock=history.clock)
    floor.tick()
    assert not floor.state.successor_key and floor.state.rounds == numbers
    if floor.journal.path == old:
        assert fault.step and not new.exists()
        history.seen["live rollovers undone"] += 1
        return
    assert not writable(old, history.clock), "a log and its successor both take entries"
    history.books.count_meters(*history.books.check_log(old))
    history.books.continue_log()
    go_on(history, new)
    history.seen.update(["live rollovers", *["live rollovers finished after a fault"] * bool(fault.step)])


def go_on(history, new):
    if history.backup:
        history.backup.unlink()
    history.earlier.append(history.path)
    history.path, history.backup = new, None


def roll_over(history):
    void_open_rounds(history)
    old, new = history.path, history.folder / f"{len(history.earlier) + 1}.db"
    restored = history.backup and history.random.random() < 0.7
    if restored:
        history.books.check_before_loss(old, history.floor.state.meters)
        history.floor.close()
        assert verify(old).ok
        shutil.copyfile(history.backup, old)

    def stopped():
        rollover(old, new, sign_in=as_admin, recover=None, clock=history.clock)

    history.floor.close()
    with interrupted(history, "rollover after a restore" if restored else "rollover", history.folder):
        stopped()
    if not new.exists():
        if not restored and history.random.random() < 0.3 and (floor := writable(old, history.clock)):
            history.floor = floor
            history.seen["rollovers given up"] += 1
            return
        stopped()
    assert not writable(old, history.clock), "a log and its successor both take entries"
    history.books.count_meters(*(read(old, entries_and_rules) if restored else history.books.check_log(old)))
    history.books.begin_log()
    go_on(history, new)
    history.floor = Floor(new, clock=history.clock)
    history.seen.update(["rollovers", "restores"] if restored else ["rollovers"])


def writable(path, clock):
    with suppress(Refusal):
        floor = Floor(path, clock=clock)
        if not floor.state.successor_key:
            return floor
        floor.close()
    return None


def steps_never_tried(seen):
    """Of a run's totals."""
    had = [(key[0], key[2]) for key in seen if isinstance(key, tuple) and key[1] == "has"]
    never_ended = [(what, "the last") for what in STEPS if not seen[f"{what}: untroubled"]]
    return sorted(step for step in had if not seen[step]) + never_ended
