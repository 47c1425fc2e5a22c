"""A slow banked game that follows docs/banked-games.md word for word, and shares no code with the engine.

It reads a description as the keys and values of its YAML.
"""

from fractions import Fraction

from support import literal_ranking

RANKS = literal_ranking.RANKS
NAMES = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "jack",
    "queen",
    "king",
    "ace",
]
LOWEST_FIRST = {
    "five_card": literal_ranking.LOWEST_FIRST[:-1],
    "three_card": [
        "high_card",
        "pair",
        "flush",
        "straight",
        "three_of_a_kind",
        "straight_flush",
        "royal_flush",
    ],
}


def order(cards, ranking):
    """A higher hand sorts later."""
    if ranking == "five_card":
        return literal_ranking.order(cards)
    ranks = sorted((RANKS.index(card[0]) for card in cards), reverse=True)
    ranks = [1, 0, -1] if ranks == [12, 1, 0] else sorted(ranks, key=ranks.count, reverse=True)
    straight, flush = ranks == [ranks[0], ranks[0] - 1, ranks[0] - 2], len({card[1] for card in cards}) == 1
    fits = [True, len(set(ranks)) == 2, flush, straight, len(set(ranks)) == 1, straight and flush]
    fits.append(straight and flush and ranks[0] == 12)
    return max(index for index, fit in enumerate(fits) if fit), ranks


def least_hands(ranking):
    """What a hand's `order` must be, at least, to reach each."""
    least = {category: (index, []) for index, category in enumerate(LOWEST_FIRST[ranking])}
    for rank, name in enumerate(NAMES):
        least[f"pair_of_{name}{'es' if name == 'six' else 's'}"] = (1, [rank])
        if rank >= 3:
            least[f"{name}_high"] = (0, [rank])
    return least


def _pay(pay, hand, ranking, otherwise):
    if not isinstance(pay, dict):
        return pay or otherwise
    least = least_hands(ranking)
    reached = [line for line in pay if hand >= least[line]]
    return pay[max(reached, key=least.get)] if reached else otherwise


def _net(stake, pay):
    if pay in ("push", "lost"):
        return -stake if pay == "lost" else 0
    won, staked = pay.split(" to ")
    return int(stake * Fraction(int(won), int(staked)))


def choices(street, placed, ever_placed):
    """What a seat that has not folded may do. With none, it skips the street."""
    if "withdraw" in street:
        return ["ride", "withdraw"] if street["withdraw"] in placed else []
    if street["wager"] in ever_placed:
        return []
    return [*(f"raise:{multiple}" for multiple in street["raise"]), street["otherwise"]]


def _after(street, placed, word):
    if word == "withdraw":
        return {name: antes for name, antes in placed.items() if name != street["withdraw"]}
    return placed | {street["wager"]: int(word[6:])} if word.startswith("raise:") else placed


def _staked(description):
    return {name: wager["stake"] for name, wager in description["wagers"].items() if "stake" in wager}


def showdowns(description):
    ways = [(_staked(description), set(_staked(description)))]
    for street in description["streets"]:
        ways = [
            (now := _after(street, placed, word), ever | set(now))
            for placed, ever in ways
            for word in choices(street, placed, ever) or ["skip"]
            if word != "fold"
        ]
    return len(ways)


class Round:
    """`turns()` yields each seat that must decide, with its choices, and is sent its decision."""

    def __init__(self, description, stakes, deck):
        self.description, self.stakes, counts, deck = description, stakes, description["cards"], list(deck)
        self.hands = [[deck.pop(0) for _ in range(counts["seat"])] for _ in stakes]
        self.dealer = [deck.pop(0) for _ in range(counts["dealer"])]
        self.board = [deck.pop(0) for _ in range(counts["board"])]
        self.placed = [_staked(description) for _ in stakes]
        self.folded, self.face_up, self.street = set(), 0, None

    def turns(self):
        ever_placed = [set(placed) for placed in self.placed]
        for street in self.description["streets"]:
            self.street, self.face_up = street, street["board"]
            for at, placed in enumerate(self.placed):
                if at not in self.folded and (offered := choices(street, placed, ever_placed[at])):
                    word = yield at + 1, offered
                    self.placed[at] = _after(street, placed, word)
                    ever_placed[at] |= set(self.placed[at])
                    self.folded |= {at} if word == "fold" else set()
        self.face_up = len(self.board)
        yield None, []

    def nets(self, at, void):
        """By wager, bonus and side bet, before the cap; and what the cap withholds in all."""
        ante, description = self.stakes[at].ante, self.description
        if void or at in self.folded:
            main = {name: 0 if void else -antes * ante for name, antes in self.placed[at].items()}
        else:
            main = dict(self._showdown(at))
        won = sum(net for net in main.values() if net > 0)
        withheld = max(0, won - description["max_payout"] * 100) if "max_payout" in description else 0
        sides = {name: self._side_bet(at, name, void) for name in self.stakes[at].side_bets}
        return main | sides, withheld

    def _showdown(self, at):
        description, ranking = self.description, self.description["ranking"]
        hand = order(self.hands[at] + self.board, ranking)
        dealer = order(self.dealer + self.board, ranking) if self.dealer else None
        least = (least_hands(ranking) | {"ace_king": (0, [12, 11])})[
            description.get("dealer_qualifies", "high_card")
        ]
        for name, antes in self.placed[at].items():
            wager, stake = description["wagers"][name], antes * self.stakes[at].ante
            if "pays" in wager:
                key, otherwise = "pays", "lost"
            elif dealer < least and "no_game" in wager:
                key, otherwise = "no_game", "push"
            elif hand > dealer:
                key, otherwise = "win", "push"
            elif hand == dealer:
                key, otherwise = "tie", "push"
            else:
                key, otherwise = "lose", "lost"
            yield name, _net(stake, _pay(wager.get(key), hand, ranking, otherwise))
            if bonus := _pay(wager.get("bonus"), hand, ranking, None):
                yield f"{name}.bonus", _net(stake, bonus)

    def _side_bet(self, at, name, void):
        bet, stake = self.description["side_bets"][name], self.stakes[at].side_bets[name]
        counts = bet["cards"]
        cards = (
            self.hands[at][: counts["seat"]] + self.dealer[: counts["dealer"]] + self.board[: counts["board"]]
        )
        net = _net(stake, _pay(bet["pays"], order(cards, bet["ranking"]), bet["ranking"], "lost"))
        if at in self.folded and bet["on_fold"] == "lost":
            net = -stake
        if void:
            return max(net, 0) if not counts["dealer"] and counts["board"] <= self.face_up else 0
        return net
