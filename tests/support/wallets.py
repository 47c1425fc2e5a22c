"""Reading the feed as a wallet does, and what it should add up to."""

from collections import Counter
from decimal import Decimal

from housebook.audit.controls.proposals import Proposals
from housebook.audit.feed.chain import Chain
from housebook.audit.feed.cursor import Cursor
from housebook.audit.log.entries import AdjustmentProposed, ChangeApproved, RoundEnded, RoundStarted
from housebook.audit.log.reader import read
from housebook.present.movements import movements_json
from support.service import ok


def wallet_token(casino):
    casino.floor.staff.add("admin", "wallet", "wallet", None)
    return casino.floor.staff.create_token("admin", "wallet")[1]


def feed_of(path, after=None):
    """The first thousand movements after a cursor, from the files."""
    feed = Chain(path, read(path, lambda log: (*log.earlier_logs, log.created.origin)))
    return movements_json(feed.page(after and Cursor.parse(after), 1000))


def drain(client, after=None, limit=100):
    """Every item after a cursor, and the cursor to go on from."""
    items = []
    while True:
        page = ok(client.get("/movements", params={"limit": limit} | ({"after": after} if after else {})))
        assert len(page["items"]) <= limit
        items, after = items + page["items"], page["cursor"]
        if not page["more"]:
            return items, after


def by_seat(items):
    totals = Counter()
    for item in items:
        totals[item["origin"], item["round"], item["seat"]] += Decimal(item["amount"])
    return {seat: total for seat, total in totals.items() if total}


def owed(*paths):
    """Each seat's logged net, plus its approved adjustments."""
    totals = Counter()

    def add(log):
        proposals, currencies, origin = Proposals(), {}, log.created.origin
        for entry in log.select("1"):
            record = proposals.follow(entry)
            if isinstance(entry, RoundStarted):
                currencies[entry.round] = log.rules(entry.rules).currency
            elif isinstance(entry, RoundEnded):
                for seat, result in enumerate(entry.result.seats, 1):
                    totals[origin, entry.round, seat] += Decimal(currencies[entry.round].text(result.net))
            elif isinstance(entry, ChangeApproved) and isinstance(
                made := record.proposal, AdjustmentProposed
            ):
                totals[made.origin or origin, made.round, made.seat] += Decimal(made.amount).scaleb(
                    -made.decimals
                )

    for path in paths:
        read(path, add)
    return {seat: total for seat, total in totals.items() if total}
