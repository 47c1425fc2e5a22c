// A showdown: the seats play each other, and the best hand left takes the pot.
"use strict";

const SHOWDOWN = {
  minSeats: 2,
  timeoutActions: ["fold", "call"],
  needsEqualAntes: true,

  checkRules(rules) {
    need(within(rules.call_multiple, 1, MAX_MULTIPLE), "call_multiple");
    need(rules.ante.max * BigInt((1 + rules.call_multiple) * rules.seats) <= MAX_UNITS, "ante.max");
    need(within(rules.cards, 5, 7), "cards");
    checkDeckServes(rules, rules.cards, 0);
  },

  plan: ({ rules, stakes }) => seatsOf(stakes).map((to) => ({ to, count: rules.cards })),

  upcard: () => null,

  turn({ stakes, moves }) {
    const left = stakes.length - moves.filter(({ action }) => action === "fold").length;
    return left === 1 || moves.length === stakes.length ? null : moves.length + 1;
  },

  allows(_round, { action, places, show, multiple }) {
    return !places.length && !multiple && (action === "call" || (action === "fold" && !show));
  },

  onTimeout: ({ rules }) => rules.timeout.action,

  settle({ rules, stakes, moves, deal, isVoid }) {
    const hands = deal.map(({ cards }) => rankHand(rules, cards));
    const left = seatsOf(stakes).filter((seat) => !moveOf(moves, seat, "fold"));
    const best = Math.max(...left.map((seat) => hands[seat - 1].strength));
    const winners = left.filter((seat) => hands[seat - 1].strength === best);
    const { ante } = stakes[0];
    const call = ante * BigInt(rules.call_multiple);
    const pot = sum(seatsOf(stakes).map((seat) => (moveOf(moves, seat, "call") ? ante + call : ante)));
    const [share, odd] = divide(pot, BigInt(winners.length));

    const seats = seatsOf(stakes).map((seat) => {
      const [hand, called, pay] = [hands[seat - 1], moveOf(moves, seat, "call"), isVoid ? "push" : "lost"];
      const wagers = [paid("ante", ante, pay), ...(called ? [paid("call", call, pay)] : [])];
      if (isVoid) return seatResult(hand, "void", wagers, false);
      if (!left.includes(seat)) return seatResult(hand, "fold", wagers, false);
      if (!winners.includes(seat)) return seatResult(hand, "lose", wagers, called.show);
      // Units that do not divide go one each to the first winners. A last player left wins without showing.
      const won = wager("pot", 0n, winners.indexOf(seat) < odd ? share + 1n : share);
      return seatResult(hand, "win", [...wagers, won], left.length > 1);
    });
    return { deal, seats, dealer: null, meter: null };
  },
};
