// Caribbean poker: five cards each against the dealer's five, with or without an exchange.
// Each game answers the same questions of a `round`, which has its rules, stakes and moves so far.
"use strict";

const CARIBBEAN = {
  minSeats: 1,
  timeoutActions: ["fold", "bet"],

  checkRules(rules) {
    const { exchange, paytable } = rules;
    const fees = [...(exchange?.fees.values() ?? [])];
    const sizes = [...(exchange?.fees.keys() ?? [])];
    const lowest = rules.dealer_qualifies === "pair" ? "pair" : "high_card";
    need(within(rules.bet_multiple, 1, MAX_MULTIPLE), "bet_multiple");
    checkLines(paytable.pays, "five_card", "paytable");
    checkNoGap(paytable.pays, "five_card", rules.deck, "paytable", lowest);
    if (exchange) {
      need(sizes.length && sizes.every((size) => /^[1-5]$/.test(size)), "exchange.fees");
      need(
        fees.every((fee) => within(fee, 0, MAX_MULTIPLE)),
        "exchange.fees",
      );
      need(
        exchange.forces_bet.every((size) => exchange.fees.has(String(size))),
        "exchange.forces_bet",
      );
    }
    const antes = greatest([BigInt(rules.bet_multiple) * mostWon(paytable.pays), ...fees.map(BigInt)]);
    need(rules.ante.max * antes <= MAX_UNITS, "ante.max");
    checkDeckServes(rules, 5 + Math.max(0, ...sizes.map(Number)), 5);
    checkSideBets(rules, { seat: 5, dealer: 5, board: 0, upcard: 1 }, ["ante", "bet", "exchange"]);
  },

  plan({ stakes, moves }) {
    const exchanges = moves.filter(({ action }) => action === "exchange");
    return [
      ...[...seatsOf(stakes), DEALER].map((to) => ({ to, count: 5 })),
      ...exchanges.map(({ seat, places }) => ({ to: seat, count: places.length })),
    ];
  },

  upcard: (deal) => firstDealt(deal, DEALER)[4],

  /** An exchange keeps the turn. */
  turn({ stakes, moves }) {
    const seat = 1 + moves.filter(({ action }) => action !== "exchange").length;
    return seat <= stakes.length ? seat : null;
  },

  options({ rules, moves }, seat) {
    if (!rules.exchange) return ["bet", "fold"];
    const exchanged = moveOf(moves, seat, "exchange");
    if (!exchanged) return ["bet", "fold", "exchange"];
    return rules.exchange.forces_bet.includes(exchanged.places.length) ? ["bet"] : ["bet", "fold"];
  },

  allows(round, { seat, action, places, show, multiple }) {
    if (show || multiple || !this.options(round, seat).includes(action)) return false;
    if (action !== "exchange") return !places.length;
    const inOrder = [1, 2, 3, 4, 5].filter((place) => places.includes(place));
    return same(places, inOrder) && round.rules.exchange.fees.has(String(places.length));
  },

  onTimeout(round, seat) {
    const { action } = round.rules.timeout;
    return this.options(round, seat).includes(action) ? action : "bet";
  },

  settle(round) {
    const { rules, stakes, moves, deal, isVoid } = round;
    const dealer = rankHand(rules, firstDealt(deal, DEALER));
    const sides = settleSideBets(round);
    const seats = seatsOf(stakes).map((seat) => {
      const { ante } = stakes[seat - 1];
      const [didBet, exchanged] = [moveOf(moves, seat, "bet"), moveOf(moves, seat, "exchange")];
      const hand = rankHand(rules, heldBy(deal, moves, seat));

      const compared = dealerQualifies(rules, dealer)
        ? outcomeOf(hand.strength - dealer.strength)
        : "no_game";
      const outcome = isVoid ? "void" : didBet ? compared : "fold";
      const [antePay, betPay] = {
        win: [[1n, 1n], rules.paytable.pays.get(hand.category)],
        no_game: [[1n, 1n], "push"],
        push: ["push", "push"],
        void: ["push", "push"],
        lose: ["lost", "lost"],
        fold: ["lost"],
      }[outcome];
      const wagers = [paid("ante", ante, antePay)];
      // The cap is on the Bet alone.
      if (didBet)
        wagers.push(...capped([paid("bet", ante * BigInt(rules.bet_multiple), betPay)], rules.max_payout));
      if (exchanged) {
        const fee = ante * BigInt(rules.exchange.fees.get(String(exchanged.places.length)));
        wagers.push(paid("exchange", fee, isVoid ? "push" : "lost"));
      }
      const shown = ["win", "lose", "push"].includes(outcome);
      return seatResult(hand, outcome, [...wagers, ...sides.wagers[seat - 1]], shown);
    });
    return { deal, seats, dealer, meter: sides.meter };
  },
};
