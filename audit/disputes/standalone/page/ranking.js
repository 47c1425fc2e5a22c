// Which hand is higher. A strength is six hexadecimal digits: the category, then five ranks in the order in
// which they break a tie.
// Jacks and fours with a nine is 0x2BB449. Of more than five cards, every five are tried.
"use strict";

/** The categories, lowest first. */
const RANKINGS = {
  five_card: [
    "high_card",
    "pair",
    "two_pair",
    "three_of_a_kind",
    "straight",
    "flush",
    "full_house",
    "four_of_a_kind",
    "straight_flush",
    "royal_flush",
    "five_of_a_kind",
  ],
  three_card: ["high_card", "pair", "flush", "straight", "three_of_a_kind", "straight_flush", "royal_flush"],
};
const FIRST_CATEGORY = { five_card: 0, three_card: 0x10 };
const ACE = 14; // and 1 at the bottom of a straight
const HIGHEST_FIRST = [14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2];

/** By the sizes of the two largest groups of one rank, or else of the largest. */
const GROUPS = {
  5: "five_of_a_kind",
  4: "four_of_a_kind",
  32: "full_house",
  3: "three_of_a_kind",
  22: "two_pair",
  2: "pair",
};

const descending = (numbers) => [...numbers].sort((one, other) => other - one);

function strengthOf(ranking, category, ranks = []) {
  const number = FIRST_CATEGORY[ranking] + RANKINGS[ranking].indexOf(category);
  return [0, 1, 2, 3, 4].reduce((digits, at) => 16 * digits + (ranks[at] ?? 0), number);
}

function categoryOf(strength) {
  const number = strength >> 20;
  return RANKINGS.five_card[number] ?? RANKINGS.three_card[number - FIRST_CATEGORY.three_card];
}

/** The best that these cards make when all of them count. Fewer than a whole hand make only groups. */
function strengthOfAll(ranking, cards, wildRanks) {
  const naturals = cards.filter((card) => card !== JOKER && !wildRanks.includes(card[0]));
  const wilds = cards.length - naturals.length;
  const ranks = descending(naturals.map((card) => RANKS.indexOf(card[0]) + 2));

  // The largest group takes every wild card.
  // Of equal groups the higher comes first, since the sort is stable.
  const groups = [...new Set(ranks)].map((rank) => ranks.filter((other) => other === rank));
  const [largest = [], ...others] = groups.sort((one, other) => other.length - one.length);
  const first = [...largest, ...Array(wilds).fill(largest[0] ?? ACE)];
  const grouped = GROUPS[10 * first.length + others[0]?.length] ?? GROUPS[first.length] ?? "high_card";
  const made = [strengthOf(ranking, grouped, [first, ...others].flat())];

  if (cards.length === (ranking === "three_card" ? 3 : 5)) {
    const run = groups.length === ranks.length ? highestRun(ranks, cards.length) : null;
    const suited = naturals.every((card) => card[1] === naturals[0][1]);
    if (run) made.push(strengthOf(ranking, "straight", run));
    if (run && suited) made.push(strengthOf(ranking, run[0] === ACE ? "royal_flush" : "straight_flush", run));
    if (suited) {
      // A wild card never repeats a rank to make a flush.
      const filling = HIGHEST_FIRST.filter((rank) => !ranks.includes(rank)).slice(0, wilds);
      made.push(strengthOf(ranking, "flush", descending([...ranks, ...filling])));
    }
  }
  return Math.max(...made);
}

/** The highest run of this length that holds all of these ranks. None turns the corner, as K-A-2 would. */
function highestRun(ranks, length) {
  for (let top = ACE; top >= length; top--) {
    const fits = (rank) => top - length < rank && rank <= top;
    if (ranks.every((rank) => fits(rank) || (rank === ACE && fits(1)))) {
      return Array.from({ length }, (_unused, step) => top - step);
    }
  }
  return null;
}

function* choices(cards, count) {
  if (count === 0) yield [];
  for (let at = 0; count > 0 && at + count <= cards.length; at++) {
    for (const rest of choices(cards.slice(at + 1), count - 1)) yield [cards[at], ...rest];
  }
}

function strengthIn(ranking, cards, wildRanks) {
  const fives = [...choices(cards, Math.min(5, cards.length))];
  return Math.max(...fives.map((five) => strengthOfAll(ranking, five, wildRanks)));
}

/** Five of these cards that make this strength, highest first. */
function bestFive(cards, strength, wildRanks) {
  const sorted = [...cards].sort((one, other) => PACK.indexOf(other) - PACK.indexOf(one));
  return [...choices(sorted, 5)].find((five) => strengthOfAll("five_card", five, wildRanks) === strength);
}

/** A holder's own cards, and what they make with the board. */
function rankHand(rules, cards, board = []) {
  const strength = strengthIn(rules.ranking ?? "five_card", [...cards, ...board], rules.deck.wild_ranks);
  return { cards, category: categoryOf(strength), strength };
}

const RANK_NAMES = "two three four five six seven eight nine ten jack queen king ace".split(" ");

/** For each ranking, the strength that reaches each line that a paytable may have. */
const LEAST_HANDS = Object.fromEntries(
  Object.keys(RANKINGS).map((ranking) => {
    const least = new Map(RANKINGS[ranking].map((category) => [category, strengthOf(ranking, category)]));
    RANK_NAMES.forEach((name, at) => {
      // Any pair is twos or better, and any hand five high or better.
      const rank = at + 2;
      least.set(
        `pair_of_${name}${rank === 6 ? "es" : "s"}`,
        strengthOf(ranking, "pair", rank > 2 ? [rank] : []),
      );
      if (rank >= 5) least.set(`${name}_high`, strengthOf(ranking, "high_card", rank > 5 ? [rank] : []));
    });
    return [ranking, least];
  }),
);

function dealerQualifies(rules, dealer) {
  const [ranking, least] = [rules.ranking ?? "five_card", rules.dealer_qualifies ?? "high_card"];
  const needed =
    least === "ace_king" ? strengthOf(ranking, "high_card", [ACE, 13]) : LEAST_HANDS[ranking].get(least);
  return dealer.strength >= needed;
}
