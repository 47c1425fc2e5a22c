"""A wallet that follows the feed of movements, and applies each one once, however often it is killed.

It needs only Python, and a token of a user with the role `wallet`:

    HOUSEBOOK_TOKEN=hb_... python3 wallet.py http://127.0.0.1:8000 wallet.sqlite

With `--once`, it stops when it has caught up, and prints each balance. Its status is 1 while the table
`to_review` has a row. Delete a row once it is dealt with. To read a gap again, first copy the row's
`cursor` to the table `place`.
"""

import argparse
import http.client
import json
import os
import sqlite3
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from decimal import Decimal

WAIT_SECONDS = 30

# Amounts are kept as text, since SQLite would add them as floats.
SCHEMA = """
CREATE TABLE IF NOT EXISTS place (one INTEGER PRIMARY KEY, cursor TEXT);
CREATE TABLE IF NOT EXISTS movements (id TEXT PRIMARY KEY, origin, round, seat, player, json TEXT);
CREATE INDEX IF NOT EXISTS movements_by_seat ON movements (origin, round, seat);
CREATE TABLE IF NOT EXISTS balances (player TEXT, currency TEXT, amount TEXT, PRIMARY KEY (player, currency));
CREATE TABLE IF NOT EXISTS to_review (id TEXT PRIMARY KEY REFERENCES movements, cursor TEXT);
"""


def fetch(url, token, cursor, wait):
    query = urllib.parse.urlencode({"limit": 1000, "wait": wait} | ({"after": cursor} if cursor else {}))
    request = urllib.request.Request(
        f"{url.rstrip('/')}/api/v1/movements?{query}", headers={"Authorization": f"Bearer {token}"}
    )
    with urllib.request.urlopen(request, timeout=wait + 30) as reply:
        return json.load(reply)


def apply(db, movement):
    seat = movement["origin"], movement["round"], movement["seat"]
    # If an adjustment's log is not found, the seat's stake says whose it is, and whether it moved in chips.
    known = "SELECT json FROM movements WHERE origin = ? AND round = ? AND seat = ? ORDER BY rowid"
    first = movement if movement["player"] else json.loads(value(db, known, seat) or "null") or movement
    player, recorded = first["player"], first["recorded"]
    row = movement["id"], *seat, player, json.dumps(movement)
    if not db.execute("INSERT OR IGNORE INTO movements VALUES (?, ?, ?, ?, ?, ?)", row).rowcount:
        return
    if movement["kind"] == "gap" or player is None:
        db.execute("INSERT INTO to_review VALUES (?, (SELECT cursor FROM place))", [movement["id"]])
        print("For a person to review:", json.dumps(movement), file=sys.stderr)
    elif not recorded:
        account = player, movement["currency"]
        before = value(db, "SELECT amount FROM balances WHERE player = ? AND currency = ?", account)
        after = Decimal(before or 0) + Decimal(movement["amount"])
        db.execute("INSERT OR REPLACE INTO balances VALUES (?, ?, ?)", (*account, f"{after:f}"))


def value(db, query, values=()):
    return (db.execute(query, values).fetchone() or [None])[0]


def follow(db, url, token, once):
    while True:
        try:
            page = fetch(url, token, value(db, "SELECT cursor FROM place"), 0 if once else WAIT_SECONDS)
        except (OSError, http.client.HTTPException) as error:
            answered = isinstance(error, urllib.error.HTTPError)
            message = error.read().decode() if answered else f"{url} does not answer: {error}"
            if once or (answered and error.code < 500):
                sys.exit(message)
            print(message, file=sys.stderr)
            time.sleep(1)
            continue
        with db:  # one transaction, so a kill keeps both the movements and the cursor, or neither
            for movement in page["items"]:
                apply(db, movement)
            db.execute("INSERT OR REPLACE INTO place VALUES (1, ?)", [page["cursor"]])
        if once and not page["more"]:
            return


def main():
    parser = argparse.ArgumentParser(description="Follow Housebook's feed of movements.")
    parser.add_argument("url")
    parser.add_argument("file", help="the wallet's own SQLite file")
    parser.add_argument("--once", action="store_true", help="catch up, print the balances and stop")
    arguments = parser.parse_args()
    token = os.environ.get("HOUSEBOOK_TOKEN") or sys.exit("Set HOUSEBOOK_TOKEN to a wallet's token.")
    db = sqlite3.connect(arguments.file)
    db.executescript(SCHEMA)
    follow(db, arguments.url, token, arguments.once)
    for player, currency, amount in db.execute("SELECT * FROM balances ORDER BY player, currency"):
        print(json.dumps({"player": player, "currency": currency, "amount": amount}))
    if waiting := value(db, "SELECT count(*) FROM to_review"):
        sys.exit(f"These balances may be wrong: the table to_review holds {waiting} for a person to review.")


if __name__ == "__main__":
    main()
