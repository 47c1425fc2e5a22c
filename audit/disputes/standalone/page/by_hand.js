// A round that was dealt by hand.
// Its cards are the table's word, so only what follows from them can be checked.
"use strict";

const UNKNOWN_CARD = "??";

const deckOf = ({ deal }) => deal.flatMap(({ cards }) => cards);
const unranked = (cards) => ({ cards, category: null, strength: 0 });

/** The rules say how a table is dealt, so a seeded table's round cannot escape the check of its shuffle. */
function checkDealing(rules, start, end) {
  const ofASeed = [start.commitment, end.seed];
  const fits = rules.dealt
    ? start.by_hand && ![...ofASeed, start.shift, start.client_seed].some(Boolean) && end.misdeal !== null
    : ofASeed.every(Boolean) && !start.by_hand && !end.paid.length && !end.misdeal;
  if (!fits) {
    const message = N_("The rules and the record disagree on whether this round was dealt by hand.");
    throw new Finding("rules", "wrong_dealing", message, {}, start.seq);
  }
}

function impossibleCards(code, seq) {
  const message = N_(
    "The recorded cards cannot be right: there are too many or too few, or one is there too often.",
  );
  return new Finding("cards", code, message, {}, seq);
}

/** The rest of the deck, once these cards are out of it. */
function spareCards(rules, cards, seq) {
  const spare = freshDeck(rules.deck);
  for (const card of cards.filter((one) => one !== UNKNOWN_CARD)) {
    if (!spare.includes(card)) throw impossibleCards("impossible_cards", seq);
    spare.splice(spare.indexOf(card), 1);
  }
  return spare;
}

/**
 * A card may be unknown only if no payout depends on it. Any card stands in for it, and must then
 * not count.
 */
function settleGiven(game, round, deck, seq) {
  const plan = game.plan(round);
  if (deck.length !== sizeOf(plan)) throw impossibleCards("card_count", seq);
  const spare = spareCards(round.rules, deck, seq);
  const deal = dealOut(plan, deck);
  const result = game.settle({
    ...round,
    deal: dealOut(
      plan,
      deck.map((card) => (card === UNKNOWN_CARD ? spare.pop() : card)),
    ),
  });

  const held = (holder) => heldBy(deal, round.moves, holder);
  for (const seat of seatsOf(round.stakes)) {
    const hasFolded = result.seats[seat - 1].outcome === "fold";
    const needed = hasFolded ? [] : [seat, DEALER, BOARD].flatMap(held);
    for (const name of round.stakes[seat - 1].side_bets.keys()) {
      const { terms, counts } = offersOf(round.rules).get(name);
      if (!hasFolded || terms.on_fold !== "lost") needed.push(...countedCards(deal, counts, seat));
    }
    if (needed.includes(UNKNOWN_CARD)) {
      throw new Finding(
        "cards",
        "cards_needed",
        N_("A card that decides the payout of seat {seat} is not recorded."),
        { seat },
        seq,
      );
    }
  }
  const asKnown = (hand, holder) =>
    [holder, BOARD].flatMap(held).includes(UNKNOWN_CARD) ? unranked(held(holder)) : hand;
  const seats = result.seats.map((settled, at) => ({ ...settled, hand: asKnown(settled.hand, at + 1) }));
  return { deal, seats, dealer: result.dealer && asKnown(result.dealer, DEALER), meter: result.meter };
}

/** Every hand is dead and every stake comes back. No side bet is judged, and no meter moves. */
function settleMisdeal(game, round, end) {
  const { rules, stakes } = round;
  const known = (holder) => firstDealt(end.result.deal, holder).filter((card) => card !== UNKNOWN_CARD);
  const holders = [...seatsOf(stakes), DEALER, BOARD].filter((holder) => known(holder).length);
  const cards = holders.flatMap(known);
  if (!cards.every((card) => card === JOKER || PACK.includes(card)))
    throw impossibleCards("bad_card", end.seq);
  if (end.misdeal !== "foul_deck") spareCards(rules, cards, end.seq);

  // What a void returns depends on no card, so any deck serves.
  const mainOnly = { ...round, stakes: stakes.map((stake) => ({ ...stake, side_bets: new Map() })) };
  const returned = game.settle({ ...mainOnly, deal: dealOut(game.plan(round), freshDeck(rules.deck)) });
  const seats = stakes.map(({ side_bets: sideBets }, at) => {
    const made = [...offersOf(rules).keys()].filter((name) => sideBets.has(name));
    const wagers = [
      ...returned.seats[at].wagers,
      ...made.map((name) => paid(name, sideBets.get(name), "push")),
    ];
    return seatResult(unranked(known(at + 1)), "void", wagers, false);
  });
  const deal = dealOut(
    holders.map((to) => ({ to, count: known(to).length })),
    cards,
  );
  return { deal, seats, dealer: returned.dealer && unranked(known(DEALER)), meter: null };
}
