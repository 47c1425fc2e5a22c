// A banked game, played from its description: wagers, streets, and a showdown against the house.
// A seat's position is the street on which it decides next, and what it has at stake, in Antes.
"use strict";

const BONUS = ".bonus"; // after a wager's name
const AGAINST_DEALER = ["win", "tie", "lose", "no_game"];

/** What applies if a wager lacks the key, or the hand reaches none of its lines. */
const OTHERWISE = { win: "push", tie: "push", lose: "lost", no_game: "push", pays: "lost" };

/** A seat skips a street that would place a wager again, or withdraw one that is not at stake. */
function positionFrom(rules, street, stakes, withdrawn) {
  const asks = ({ wager: name, otherwise }) =>
    otherwise === "withdraw" ? stakes.has(name) : !stakes.has(name) && !withdrawn.includes(name);
  while (street < rules.streets.length && !asks(rules.streets[street])) street += 1;
  return { street, stakes, withdrawn, folded: false };
}

function openingPosition(rules) {
  const staked = [...rules.wagers].filter(([, terms]) => terms.stake !== null);
  return positionFrom(rules, 0, new Map(staked.map(([name, terms]) => [name, terms.stake])), []);
}

/** Each decision open to a seat, and where it leads. */
function choicesAt(rules, position) {
  const { street, stakes, withdrawn } = position;
  if (street === rules.streets.length) return [];
  const { wager: name, multiples, otherwise } = rules.streets[street];
  const choice = (action, multiple, nowStaked, nowWithdrawn = withdrawn) => {
    return { action, multiple, next: positionFrom(rules, street + 1, new Map(nowStaked), nowWithdrawn) };
  };
  if (otherwise === "withdraw") {
    const rest = [...stakes].filter(([other]) => other !== name);
    return [choice("ride", 0, stakes), choice("withdraw", 0, rest, [...withdrawn, name])];
  }
  const fold = {
    action: "fold",
    multiple: 0,
    next: { ...position, street: rules.streets.length, folded: true },
  };
  const raises = multiples.map((multiple) => choice("raise", multiple, [...stakes, [name, multiple]]));
  return [...raises, otherwise === "check" ? choice("check", 0, stakes) : fold];
}

function positionAfter(rules, position, move) {
  const isIt = ({ action, multiple }) => action === move.action && multiple === move.multiple;
  return choicesAt(rules, position).find(isIt)?.next;
}

function positionOf({ rules, moves }, seat) {
  const own = moves.filter((move) => move.seat === seat);
  return own.reduce((position, move) => positionAfter(rules, position, move), openingPosition(rules));
}

/** The wagers of a seat that did not fold. A bonus is a win by itself, with no stake of its own. */
function payShowdown(rules, stakes, hand, dealer) {
  const wagers = [];
  for (const [name, stake] of stakes) {
    const terms = rules.wagers.get(name);
    let key;
    if (terms.pays || !dealer) key = "pays";
    else if (terms.no_game && !dealerQualifies(rules, dealer)) key = "no_game";
    else key = hand.strength === dealer.strength ? "tie" : outcomeOf(hand.strength - dealer.strength);
    wagers.push(paid(name, stake, payFor(terms[key], rules.ranking, hand.strength) ?? OTHERWISE[key]));
    const bonus = payFor(terms.bonus, rules.ranking, hand.strength);
    if (bonus) wagers.push({ ...paid(name + BONUS, stake, bonus), stake: 0n });
  }
  return capped(wagers, rules.max_payout);
}

const BANKED = {
  minSeats: 1,
  timeoutActions: ["otherwise"],

  checkRules(rules) {
    const { cards, ranking, dealer_qualifies: least } = rules;
    const boards = { "five_card 2": [3, 4, 5], "five_card 3": [2], "three_card 3": [0] }[
      `${ranking} ${cards.seat}`
    ];
    need(same(rules.deck, PLAIN_DECK), "deck");
    need(boards?.includes(cards.board) && [0, cards.seat].includes(cards.dealer), "cards");
    need(
      least === null || (cards.dealer && (least === "ace_king" || LEAST_HANDS[ranking].has(least))),
      "dealer_qualifies",
    );
    checkStreets(rules);
    checkWagers(rules);
    checkSideBets(rules, { ...cards, upcard: 0 }, [...rules.wagers.keys()]);
  },

  plan({ rules: { cards }, stakes }) {
    const seats = seatsOf(stakes).map((to) => ({ to, count: cards.seat }));
    const others = [
      { to: DEALER, count: cards.dealer },
      { to: BOARD, count: cards.board },
    ];
    return [...seats, ...others.filter(({ count }) => count)];
  },

  upcard: () => null,

  /** The first seat on the earliest street that is still open. */
  turn(round) {
    const streets = seatsOf(round.stakes).map((seat) => positionOf(round, seat).street);
    const earliest = Math.min(...streets);
    return earliest < round.rules.streets.length ? streets.indexOf(earliest) + 1 : null;
  },

  allows(round, move) {
    return (
      !move.places.length &&
      !move.show &&
      Boolean(positionAfter(round.rules, positionOf(round, move.seat), move))
    );
  },

  onTimeout: (round, seat) => round.rules.streets[positionOf(round, seat).street].otherwise,

  /** A void returns every stake, and ranks each hand on the cards that were face up. */
  settle(round) {
    const { rules, stakes, deal, isVoid } = round;
    const turn = this.turn(round);
    const boardUp = turn ? rules.streets[positionOf(round, turn).street].board : rules.cards.board;
    const board = firstDealt(deal, BOARD).slice(0, boardUp);
    const dealer = rules.cards.dealer ? rankHand(rules, firstDealt(deal, DEALER), board) : null;
    const sides = settleSideBets(round, boardUp);
    const seats = seatsOf(stakes).map((seat) => {
      const hand = rankHand(rules, firstDealt(deal, seat), board);
      const position = positionOf(round, seat);
      const staked = [...position.stakes].map(([name, antes]) => [
        name,
        BigInt(antes) * stakes[seat - 1].ante,
      ]);
      const settled = (outcome, wagers, shown) =>
        seatResult(hand, outcome, [...wagers, ...sides.wagers[seat - 1]], shown);
      if (isVoid)
        return settled(
          "void",
          staked.map(([name, stake]) => paid(name, stake, "push")),
          false,
        );
      if (position.folded)
        return settled(
          "fold",
          staked.map(([name, stake]) => paid(name, stake, "lost")),
          false,
        );
      const wagers = payShowdown(rules, staked, hand, dealer);
      if (dealer && !dealerQualifies(rules, dealer)) return settled("no_game", wagers, true);
      // With no dealer to beat, a seat has won if its wagers have.
      const lead = dealer ? hand.strength - dealer.strength : sum(wagers.map(({ net }) => net));
      return settled(outcomeOf(lead), wagers, true);
    });
    return { deal, seats, dealer, meter: sides.meter };
  },
};

function checkStreets(rules) {
  need(rules.streets.length <= 8 && rules.wagers.size <= 12, "streets or wagers");
  const placed = new Set(openingPosition(rules).stakes.keys());
  let faceUp = 0;
  for (const { board, wager: name, otherwise, multiples } of rules.streets) {
    need(within(board, faceUp, rules.cards.board) && rules.wagers.has(name), "streets");
    const rises = multiples.every((multiple, at) =>
      within(multiple, (multiples[at - 1] ?? 0) + 1, MAX_MULTIPLE),
    );
    if (otherwise === "withdraw") need(placed.has(name) && !multiples.length, "streets");
    else need(rules.wagers.get(name).stake === null && multiples.length && rises, "streets");
    faceUp = board;
    placed.add(name);
  }
  need(placed.size === rules.wagers.size, "wagers");
  let waysLeft = rules.cards.board >= 4 ? 16 : 64; // to reach the showdown
  (function walk(position) {
    if (position.street === rules.streets.length && !position.folded) need(waysLeft-- > 0, "streets");
    for (const { next } of choicesAt(rules, position)) walk(next);
  })(openingPosition(rules));
}

function checkWagers(rules) {
  need(openingPosition(rules).stakes.size, "wagers");
  let mostAntes = 0n;
  for (const [name, terms] of rules.wagers) {
    need(WAGER_NAME.test(name) && name !== "jackpot" && within(terms.stake ?? 1, 1, MAX_MULTIPLE), "wagers");
    const key = `wagers.${name}`;
    const paytables = PAY_KEYS.map((pay) => terms[pay]).filter(Boolean);
    for (const lines of paytables) checkLines(lines, rules.ranking, key);
    need(
      AGAINST_DEALER.some((pay) => terms[pay])
        ? rules.cards.dealer && !terms.pays
        : rules.cards.dealer || terms.pays,
      key,
    );
    need([...(terms.bonus?.values() ?? [])].every(isOdds), `${key}.bonus`);
    const raises = rules.streets.flatMap((street) => (street.wager === name ? street.multiples : []));
    const odds = greatest([1n, ...paytables.map(mostWon)]) + mostWon(terms.bonus);
    mostAntes += BigInt(Math.max(terms.stake ?? 1, ...raises)) * odds;
  }
  need(rules.ante.max * mostAntes <= MAX_UNITS, "ante.max");
}
