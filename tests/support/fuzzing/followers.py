"""What passes between a service and those who follow it: a mirror's excerpts, and a wallet's cursors."""

import json
from functools import cache

import msgspec
from msgspec.structs import replace

from housebook.audit.feed.chain import Chain
from housebook.audit.feed.cursor import Cursor
from housebook.audit.feed.movements import Gap
from housebook.audit.log import cosigned_heads
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.floor.mirror import places, proofs
from housebook.floor.mirror.excerpts import Excerpt, excerpt_of
from housebook.floor.mirror.follower import follow
from support.casino import Casino
from support.chains import roll
from support.forgery import documents
from support.fuzzing.base import Target, fresh, grouped, repeatable, sure, text_of
from support.fuzzing.logs import logs
from support.fuzzing.mutations import Mutator
from support.mirrors import Files, key_of
from support.witness import Cosigning

_PER_EXCERPT = 8


@cache
def _chain():
    with repeatable(3), Casino(fresh("mirrored")) as casino:
        first = casino.path
        casino.approve_rules()
        casino.play(1)
        note = read(first, lambda log: log.note)
        cosigned_heads.keep(first, [note + Cosigning("w1").line(note, 1_772_366_400)])
        roll(casino, first.with_name("next.db"))
        casino.start()  # so that a shift's key is still sealed
    return first, casino.path


class _Replies:
    """A source that gives these replies, whatever it is asked."""

    def __init__(self, replies):
        self._replies = iter(replies)

    def excerpt(self, *_):
        try:
            reply = next(self._replies)
            texts = [text.encode(errors="surrogatepass") for text in reply["entries"]]
            cover = json.dumps({"lengths": list(map(len, texts))} | reply["cover"]).encode()
        except (StopIteration, LookupError, TypeError, AttributeError):
            raise Refusal("unreachable", "There are no more replies.") from None
        return _received(b"".join(line + b"\n" for line in (cover, *texts)))


def _received(sent):
    try:
        return Excerpt.parse(sent)
    except ValueError as error:  # as the client does
        raise Refusal("bad_reply", str(error)) from None


def _mirror(first, source):
    return list(follow(first, [key_of(_chain()[0])], source, once=True))


def check_replies(data):
    """The casino is honest, and its replies are changed on the way.

    A copy holds only what it signed, no forgery is proved, and true replies then complete the copy.
    """
    try:
        replies = list(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        return
    first = fresh("mirror") / "copy.db"
    try:
        _mirror(first, _Replies(replies))
    except Refusal as refusal:
        refusal.message.encode()
    if evidence := proofs.load(first):
        # An old reply that is sent again is just what a service that was set back would send.
        assert evidence.findings[0].code in ("tail_cut", "log_dropped"), evidence.findings
        return
    assert all(status.ok for status in sure(_mirror, first, Files(_chain()[-1])))
    for copy, log in zip(places.copies(first).values(), _chain(), strict=True):
        assert documents(copy) == documents(log) and verify(copy, key_of(log)).ok


def check_excerpt(data):
    excerpt = _received(data)
    assert Excerpt.parse(excerpt.encoded()) == excerpt
    assert list(map(len, excerpt.texts())) == excerpt.cover.lengths


def check_evidence(data):
    """Whatever has become of the file of a finding, the mirror stays stopped."""
    proofs.file_of(first := fresh("mirror") / "copy.db").write_bytes(data)
    assert [status.ok for status in _mirror(first, Files(_chain()[-1]))] == [False]


@cache
def _feed():
    """Of a chain with a restore in it: the feed, all of its items, and how many lie before each cursor."""
    last = logs()["kinds"][-1]
    feed = Chain(last, read(last, lambda log: (*log.earlier_logs, log.created.origin)))
    items, before, page = [], {}, None
    while page is None or page.more:
        page = feed.page(page and page.cursor, 3)
        items += page.items
        before[page.cursor] = len(items)
    return feed, items, before


def check_cursor_text(data):
    assert str(Cursor.parse(text_of(data))).encode() == data


def check_cursor(data):
    """Anyone can work out a cursor's checksum, so the input gives its fields."""
    try:
        text = str(msgspec.json.decode(data, type=Cursor))
    except Exception:  # such as a field that its bytes cannot hold
        return
    feed, items, before = _feed()
    page = feed.page(cursor := feed.parse(text), 4)
    assert sure(feed.parse, str(page.cursor)) == page.cursor
    if cursor in before:
        assert page.items == items[before[cursor] :][:4]
    moves = [it for it in page.items if not isinstance(it, Gap)]
    whole = [it for it in items if not isinstance(it, Gap)]
    assert not moves or moves == whole[whole.index(moves[0]) :][: len(moves)]


@cache
def _true_excerpts():
    sent = []

    class Source:
        def excerpt(self, origin, start, end, _):
            sent.append(excerpt_of(_chain()[-1], origin, start, min(end or 2**53, start + _PER_EXCERPT)))
            return sent[-1]

    _mirror(fresh("mirror") / "copy.db", Source())
    return sent


def reply_seeds():
    def reply(excerpt):
        cover = json.loads(msgspec.json.encode(excerpt.cover))
        del cover["lengths"]
        return {"cover": cover, "entries": [text.decode() for text in excerpt.texts()]}

    return [json.dumps(list(map(reply, _true_excerpts()))).encode()]


def evidence_seeds():
    def altered(excerpt):
        return excerpt._replace(cover=replace(excerpt.cover, head="")) if excerpt.cover.start else excerpt

    first = fresh("mirror") / "copy.db"
    _mirror(first, Files(_chain()[-1], altered))
    return [proofs.file_of(first, proved=False).read_bytes()]


def _some_cursors():
    cursors = list(_feed()[2])
    return list(dict.fromkeys([*cursors[::8], *cursors[-5:]]))


TARGET = grouped(
    replies=Target(check_replies, reply_seeds, Mutator.json),
    excerpt=Target(check_excerpt, lambda: [_true_excerpts()[0].encoded()], Mutator.words),
    evidence=Target(check_evidence, evidence_seeds, Mutator.json),
    cursor=Target(check_cursor, lambda: list(map(msgspec.json.encode, _some_cursors())), Mutator.json),
    cursor_text=Target(check_cursor_text, lambda: [str(_some_cursors()[0]).encode()], Mutator.words),
)
