"""The house edge: what a seat loses on average in a round, as a share of its Ante. Side bets are apart."""

from fractions import Fraction
from hashlib import sha256

import msgspec

from housebook.analysis import cache
from housebook.analysis.strategies import check_name
from housebook.analysis.terms import Progress, Tally, Terms, banked, terms_of
from housebook.engine.rules import Rules

DEFAULT_SEED = "housebook"


class Edge(msgspec.Struct, frozen=True):
    value: float  # below zero, the player has the edge
    fraction: Fraction | None  # if it is exact
    interval: tuple[float, float] | None  # at 99%, if it is an estimate
    near_best: bool  # the strategy only comes near the best, so the edge against perfect play is lower

    @property
    def exact(self) -> bool:
        return self.fraction is not None

    @property
    def bounds(self) -> tuple[float, float]:
        return self.interval or (self.value, self.value)

    def __str__(self) -> str:
        if self.interval is None:
            return f"{self.value:.4%} of the Ante (exact)"
        low, high = self.interval
        return f"{self.value:.3%} of the Ante (an estimate; 99% interval {low:.3%} to {high:.3%})"


def house_edge(
    rules: Rules,
    ante: int,
    strategy: str = "best",
    *,
    seed: str = DEFAULT_SEED,
    progress: Progress | None = None,
) -> Edge:
    """`ante` is in the currency's smallest unit. `seed` matters only to an estimate."""
    terms = terms_of(banked(rules), ante)
    return edge_of(terms, strategy, tally(terms, strategy, seed=seed, progress=progress))


def edge_of(terms: Terms, strategy: str, result: Tally) -> Edge:
    lost, near_best = -result.net(terms), strategy == "best" and bool(terms.fees)
    if result.margin is None:
        return Edge(float(lost), lost, None, near_best)
    return Edge(float(lost), None, (float(lost) - result.margin, float(lost) + result.margin), near_best)


def exchanges(terms: Terms, strategy: str) -> bool:
    return any(strategy == "best" or (strategy == "basic" and size == 5) for size, _ in terms.fees)


def tally(
    terms: Terms,
    strategy: str,
    *,
    seed: str = DEFAULT_SEED,
    quick: bool = False,
    progress: Progress | None = None,
) -> Tally:
    """How the deals end. With `quick`, a rougher estimate will do where the full one is not in the cache."""
    check_name(strategy)
    sampled = exchanges(terms, strategy)
    number = int.from_bytes(sha256(seed.encode()).digest()) if sampled else 0
    key = f"tally {terms!r} {strategy} {number}"

    def work() -> bytes:
        # numpy is loaded only here, so that an answer from the cache comes at once.
        from housebook.analysis import betting, exchange
        from housebook.analysis.positions import positions

        if sampled:
            return msgspec.json.encode(exchange.estimate(terms, strategy, number, quick, progress or _silent))
        table = positions(terms.deck, terms.qualifier)
        bets = betting.first_bets(terms, strategy, table)
        return msgspec.json.encode(Tally(betting.standing(terms, table, bets, table.weights)))

    found = cache.read(key) or cache.kept(f"quick {key}" if quick and sampled else key, work)
    return msgspec.json.decode(found, type=Tally)


def _silent(done: int, total: int) -> None:
    pass
