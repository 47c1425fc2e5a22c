// Whether rules are within the limits that Housebook sets, in what all games share. Each game adds its own.
"use strict";

const MAX_UNITS = 10n ** 14n;
const MAX_MULTIPLE = 100;
const WAGER_NAME = /^[a-z0-9][a-z0-9_-]{0,31}$/;
const METER_NAME = /^[a-z][a-z0-9_-]{0,31}$/;
const PLAIN_DECK = { decks: 1, jokers: 0, wild_ranks: [] };

class Unplayable extends Error {}

function need(condition, key) {
  if (!condition) throw new Unplayable(`${key} is not within what the game allows`);
}

const within = (value, least, most) => least <= value && value <= most;
const isAmount = (amount) => within(amount, 1n, MAX_UNITS);

function checkTable(rules, game) {
  const { currency, ante, deck, timeout } = rules;
  need(rules.semantics === 1, "semantics");
  need(/^[A-Z]{3}$/.test(currency.code) && within(currency.decimals, 0, 8), "currency");
  need(within(rules.seats, game.minSeats, 7), "seats");
  need(within(ante.min, 1n, ante.max), "ante");
  need(within(deck.decks, 1, 8) && within(deck.jokers, 0, 16), "deck");
  need(
    same(
      deck.wild_ranks,
      RANKS.filter((rank) => deck.wild_ranks.includes(rank)),
    ),
    "deck.wild_ranks",
  );
  need(
    !timeout || (within(timeout.seconds, 1, 86400) && game.timeoutActions.includes(timeout.action)),
    "timeout",
  );
  need(isAmount(rules.max_payout ?? 1n), "max_payout");
}

function checkDeckServes(rules, each, dealer) {
  need(rules.seats * each + dealer <= freshDeck(rules.deck).length, "seats");
}

function checkLines(lines, ranking, key) {
  const strengths = [...lines.keys()].map((hand) => LEAST_HANDS[ranking].get(hand));
  need(!strengths.includes(undefined) && new Set(strengths).size === lines.size, key);
  need(
    [...lines.values()]
      .filter(isOdds)
      .flat()
      .every((term) => within(term, 1n, MILLION)),
    key,
  );
}

/** The most that one unit can win, rounded up. */
function mostWon(lines) {
  const odds = [...(lines?.values() ?? [])].filter(isOdds);
  return greatest([0n, ...odds.map(([won, staked]) => (won + staked - 1n) / staked)]);
}

/** Where hands are paid by exact category, a gap above the lowest would make a better hand lose. */
function checkNoGap(pays, ranking, deck, key, lowest = RANKINGS[ranking].find((hand) => pays.has(hand))) {
  const higher = RANKINGS[ranking].slice(RANKINGS[ranking].indexOf(lowest));
  need(
    lowest && higher.every((hand) => pays.has(hand) || (hand === "five_of_a_kind" && same(deck, PLAIN_DECK))),
    key,
  );
}

/** `dealt` is how many cards the game deals to each holder, and `taken` has its other wagers' names. */
function checkSideBets(rules, dealt, taken) {
  const offers = offersOf(rules);
  need(offers.size <= 8, "side_bets");
  for (const name of rules.side_bets.others.keys()) {
    need(WAGER_NAME.test(name) && name !== "main" && !USUAL_CARDS.has(name), "side_bets");
  }
  for (const [name, { terms, counts }] of offers) {
    const key = `side_bets.${name}`;
    const total = counts.seat + counts.dealer + counts.board + counts.upcard;
    need(!taken.includes(name), key);
    need(terms.cards || (dealt.upcard && USUAL_CARDS.has(name)), `${key}.cards`);
    need(
      Object.keys(counts).every((holder) => within(counts[holder], 0, dealt[holder])),
      `${key}.cards`,
    );
    need(!counts.upcard || counts.dealer < dealt.dealer, `${key}.cards`);
    need(
      terms.ranking === "five_card" ? within(total, 5, 7) : total === 3 && same(rules.deck, PLAIN_DECK),
      key,
    );
    if (name === "jackpot") {
      checkJackpot(terms, rules.deck, key);
      continue;
    }
    checkLines(terms.pays, terms.ranking, `${key}.pays`);
    need(within(terms.stake.min, 1n, terms.stake.max), `${key}.stake`);
    need(terms.stake.max * greatest([1n, mostWon(terms.pays)]) <= MAX_UNITS, `${key}.stake`);
    if (name === "five_plus_one") {
      need(same(counts, USUAL_CARDS.get(name)), `${key}.cards`);
      checkNoGap(terms.pays, terms.ranking, rules.deck, `${key}.pays`);
    } else {
      need([...terms.pays.values()].some(isOdds), `${key}.pays`);
    }
  }
}

function checkJackpot(terms, deck, key) {
  need(METER_NAME.test(terms.meter), `${key}.meter`);
  need([terms.stake, terms.reset, ...terms.envy.values()].every(isAmount), key);
  need(within(terms.contribution_millionths, 0n, MILLION), `${key}.contribution`);
  need(within(terms.reserve_millionths, 0n, MILLION - terms.contribution_millionths), `${key}.reserve`);
  need(
    [...terms.prizes.keys(), ...terms.envy.keys()].every((hand) => RANKINGS[terms.ranking].includes(hand)),
    key,
  );
  checkNoGap(terms.prizes, terms.ranking, deck, `${key}.prizes`);
  for (const { amount, share_millionths: share, for_one: times } of terms.prizes.values()) {
    need(share ? !amount && within(share, 1n, MILLION) : within(amount, 1n, terms.reset), `${key}.prizes`);
    need(!times || amount === times * terms.stake, `${key}.prizes`);
  }
}
