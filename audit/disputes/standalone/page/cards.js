// Cards, the shuffle, and who is dealt what. A card is its name: `As`, `Td`, or `JK` for a joker.
"use strict";

const RANKS = [..."23456789TJQKA"];
const JOKER = "JK";
const PACK = RANKS.flatMap((rank) => [..."cdhs"].map((suit) => rank + suit));

// Who holds a card. Seats count from 1.
const DEALER = 0;
const BOARD = -1;

const seatsOf = (stakes) => stakes.map((_stake, at) => at + 1);

function freshDeck({ decks, jokers }) {
  return [...Array(decks).fill(PACK).flat(), ...Array(jokers).fill(JOKER)];
}

/** The top `count` cards, by Fisher-Yates. Each place swaps with one of those left, itself included. */
function shuffled(deck, seed, clientSeed, count) {
  const cards = freshDeck(deck);
  const stream = shake256(joinBytes(utf8("shuffle/v1\n"), seed, utf8(clientSeed)));
  for (let place = 0; place < count; place++) {
    const left = cards.length - place;
    let word;
    do word = 256 * stream.next().value + stream.next().value;
    while (word >= 65536 - (65536 % left)); // these few would favour low places
    const other = place + (word % left);
    [cards[place], cards[other]] = [cards[other], cards[place]];
  }
  return cards.slice(0, count);
}

/** A plan lists `{to, count}` in the order of dealing. This says where in the deck each begins. */
function positionsOf(plan) {
  return plan.map((_portion, at) => sizeOf(plan.slice(0, at)));
}

const sizeOf = (plan) => plan.reduce((size, { count }) => size + count, 0);

function dealOut(plan, deck) {
  return positionsOf(plan).map((position, at) => {
    const { to, count } = plan[at];
    return { position, to, cards: deck.slice(position, position + count) };
  });
}

/** A holder's cards as first dealt, before any exchange. */
const firstDealt = (deal, holder) => deal.find(({ to }) => to === holder)?.cards ?? [];

const moveOf = (moves, seat, action) => moves.find((move) => move.seat === seat && move.action === action);

/** A holder's cards in the end: those kept, then any drawn. */
function heldBy(deal, moves, holder) {
  const givenUp = moveOf(moves, holder, "exchange")?.places ?? [];
  const dealt = deal.flatMap(({ to, cards }) => (to === holder ? cards : []));
  return dealt.filter((_card, at) => !givenUp.includes(at + 1));
}
