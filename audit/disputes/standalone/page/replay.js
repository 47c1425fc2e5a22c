// One round worked out again from its rules, seed and decisions, and set against what was recorded.
"use strict";

const GAMES = { caribbean: CARIBBEAN, showdown: SHOWDOWN, banked: BANKED };

const MAX_REFERENCE_CHARACTERS = 128;
const MAX_CLIENT_SEED_BYTES = 256;

/**
 * Fills in `report`. A fault that leaves nothing to work out is thrown, and any other is added to
 * its findings.
 */
async function replay(report, rules, { start, decisions, end, sequels }) {
  const game = GAMES[rules.game];
  const flag = (...finding) => report.findings.push(new Finding(...finding));
  const round = { rules, stakes: start.seats, moves: [], isVoid: end.kind === "round.voided" };
  round.meter = openingMeter(end.result);
  checkDealing(rules, start, end);
  checkStakes(game, rules, start);
  if (!same(start.positions, positionsOf(game.plan(round))))
    flag("cards", "wrong_position", MISPLACED, {}, start.seq);
  decisions.forEach((move, at) => decide(game, round, move, decisions[at - 1] ?? start, flag));
  if (!round.isVoid && game.turn(round) !== null) {
    throw new Finding(
      "play",
      "settled_early",
      N_("The round was settled before every seat had decided."),
      {},
      end.seq,
    );
  }
  // A misdeal may show only at the end.
  if (round.isVoid && game.turn(round) === null && !start.by_hand) {
    flag(
      "play",
      "void_after_finish",
      N_("The round was voided although every seat had decided."),
      {},
      end.seq,
    );
  }
  report.checked.add("play");

  let result;
  if (end.misdeal) result = settleMisdeal(game, round, end);
  else if (start.by_hand) result = settleGiven(game, round, deckOf(end.result), end.seq);
  else result = await settleFromSeed(game, round, start, end, flag);
  const upcard = end.misdeal ? null : game.upcard(result.deal);
  if ((upcard === UNKNOWN_CARD ? null : upcard) !== start.upcard)
    flag("cards", "card_mismatch", WRONG_CARDS, {}, start.seq);
  compareResults(end.result, result, end.seq, flag);
  Object.assign(report, { round, result, recorded: end.result });

  if (start.by_hand) {
    const standing = new Standing(game, round, start, end, result, flag);
    for (const entry of sequels) standing.follow(entry);
    if (heldBack(end.result).some(Boolean) && !standing.prize) flag("entries", "entry_missing", OUT_OF_ORDER);
    if (standing.corrections) report.result = report.recorded = standing.result;
    report.standing = standing;
  }
  for (const step of ["ranking", "payout"]) report.checked.add(step);
  if (end.misdeal !== "foul_deck") report.checked.add("cards"); // a foul deck may hold anything
}

async function settleFromSeed(game, round, start, end, flag) {
  const [seed, plan] = [fromHex(end.seed), game.plan(round)];
  if (toHex(await sha256(seed)) !== start.commitment) {
    flag(
      "cards",
      "seed_mismatch",
      N_("The shuffle is not the one that was fixed when the round started."),
      {},
      end.seq,
    );
  }
  return game.settle({
    ...round,
    deal: dealOut(plan, shuffled(round.rules.deck, seed, start.client_seed, sizeOf(plan))),
  });
}

const OUT_OF_ORDER = N_("The round's entries are incomplete, repeated or out of order.");
const MISPLACED = N_("Some cards are recorded at other places in the deck than the rules deal from.");
const WRONG_CARDS = N_("The recorded cards are not those that were dealt.");

/** It is the entry's own word: only the rounds before it could show that it is right. */
const openingMeter = ({ meter }) => (meter && !meter.new ? meter.before : null);

function checkStakes(game, rules, start) {
  const refuse = (code, message, values = {}) => {
    throw new Finding("play", code, message, values, start.seq);
  };
  const tooLong = N_("A reference or a client seed is empty, or longer than a log allows.");
  const fits = (text) => text === null || within(characters(text), 1, MAX_REFERENCE_CHARACTERS);
  for (const { player, reference } of start.seats) {
    if (!fits(player)) refuse("bad_player", tooLong);
    if (!fits(reference)) refuse("bad_reference", tooLong);
  }
  if (utf8(start.client_seed).length > MAX_CLIENT_SEED_BYTES) refuse("bad_client_seed", tooLong);
  if (!within(start.seats.length, game.minSeats, rules.seats)) {
    refuse("seat_count", N_("The rules do not allow this number of seats."));
  }
  // A table may own up to a round that it dealt outside its limits. A jackpot's stake is fixed even then.
  const limitsOf = (usual, name) =>
    start.by_hand?.irregular && name !== "jackpot" ? { min: 1n, max: MAX_UNITS } : usual;
  const allows = ({ min, max }, stake) => within(stake, min, max);
  start.seats.forEach(({ ante, side_bets: sideBets }, at) => {
    const forbid = (code) =>
      refuse(code, N_("Seat {seat} has a stake that the rules do not allow."), { seat: at + 1 });
    if (!allows(limitsOf(rules.ante), ante)) forbid("ante_outside_limits");
    for (const [name, stake] of sideBets) {
      const { limits } = offersOf(rules).get(name) ?? forbid("side_bet_not_offered");
      if (!allows(limitsOf(limits, name), stake)) forbid("side_bet_outside_limits");
    }
    if (game.needsEqualAntes && ante !== start.seats[0].ante) forbid("unequal_antes");
  });
}

/** `before` is the round's entry before this one. */
function decide(game, round, move, before, flag) {
  const { seat, seq } = move;
  if (seat !== game.turn(round)) {
    throw new Finding("play", "out_of_turn", N_("Seat {seat} decided out of turn."), { seat }, seq);
  }
  if (!game.allows(round, move)) {
    throw new Finding(
      "play",
      "action_not_offered",
      N_("Seat {seat} made a decision that the rules do not offer."),
      { seat },
      seq,
    );
  }
  if (move.automatic) {
    const { timeout } = round.rules;
    const isDue =
      timeout &&
      !round.rules.dealt &&
      Date.parse(move.time) >= Date.parse(before.time) + 1000 * timeout.seconds;
    if (!isDue || move.show || move.action !== game.onTimeout(round, seat)) {
      const message = N_(
        "A decision was made for seat {seat} too early, or is not the one that the rules state.",
      );
      flag("play", "wrong_timeout", message, { seat }, seq);
    }
  }
  if (move.position !== (move.places.length ? sizeOf(game.plan(round)) : null)) {
    flag("cards", "wrong_position", MISPLACED, {}, seq);
  }
  round.moves.push(move);
}

/** Every field of a result is compared by one of these lines. */
function compareResults(recorded, worked, seq, flag) {
  const differs = (part, ...finding) => !same(part(recorded), part(worked)) && flag(...finding, seq);
  const hands = ({ seats, dealer }) => [dealer, ...seats.map(({ hand }) => hand)];
  const cards = (result) => [result.deal, hands(result).map((hand) => hand && hand.cards)];
  differs(cards, "cards", "card_mismatch", WRONG_CARDS, {});
  differs(
    (result) => hands(result).map((hand) => hand && [hand.category, hand.strength]),
    "ranking",
    "ranking_mismatch",
    N_("A hand is recorded as higher or lower than it is."),
    {},
  );
  for (const seat of seatsOf(recorded.seats.length > worked.seats.length ? recorded.seats : worked.seats)) {
    const payout = ({ seats }) =>
      seats.slice(seat - 1, seat).map(({ outcome, net, wagers }) => [outcome, net, wagers]);
    const shown = ({ seats }) => seats[seat - 1]?.shown;
    differs(
      payout,
      "payout",
      "payout_mismatch",
      N_("The payout recorded for seat {seat} is not what the rules give."),
      { seat },
    );
    differs(
      shown,
      "play",
      "shown_mismatch",
      N_("The record is wrong about whether seat {seat} showed its hand."),
      { seat },
    );
    if (seat > worked.seats.length) break;
  }
  differs(
    ({ meter }) => meter,
    "payout",
    "meter_mismatch",
    N_("The jackpot's record is not what the rules give."),
    {},
  );
}
