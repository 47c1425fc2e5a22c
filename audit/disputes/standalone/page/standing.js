// What follows a round that was dealt by hand: payments, a jackpot prize, corrections, and a
// manager's decisions.
"use strict";

const MAX_CORRECTIONS = 3;

/** Of each seat's net, what waits for a manager: a prize from the meter, and any envy for it. */
function heldBack({ meter, seats }) {
  const ofJackpot = ({ name, net, stake }) => (meter?.prizes && name === "jackpot" ? net + stake : 0n);
  return seats.map(({ wagers }) => sum(wagers.map(ofJackpot)));
}

const netsOf = ({ seats }) => seats.map(({ net }) => net);
const minus = (amounts, others) => amounts.map((amount, at) => amount - others[at]);
const dueAtOnce = (result) => minus(netsOf(result), heldBack(result));

/** What would put the meter where the round would have left it, had no hand won. */
function takenByPrizes(rules, { meter }) {
  if (!meter) return null;
  const madeGood = meter.house - (meter.new ? rules.side_bets.jackpot.reset : 0n);
  return { name: meter.name, amount: meter.prizes - madeGood - meter.released, reserve: meter.released };
}

/**
 * The round as it stands. `due`, `paid` and `isStated` are by seat. A seat counts as paid until the
 * table says otherwise.
 */
class Standing {
  constructor(game, round, start, end, result, flag) {
    Object.assign(this, { game, round, start, result, flag });
    if (
      end.paid.length &&
      (end.paid.length !== round.stakes.length || end.paid.every((net) => net === null))
    ) {
      throw this.misfit(end);
    }
    this.due = dueAtOnce(result);
    this.paid = this.due.map((due, at) => end.paid[at] ?? dueAtOnce(end.result)[at] ?? due);
    this.isStated = this.due.map((_due, at) => (end.paid[at] ?? null) !== null);
    this.prize = null; // or else `waiting`, `approved` or `rejected`
    this.isPrizeRefused = false; // the prize in `result` is the one that was rejected
    this.corrections = 0;
    this.waiting = new Map();
  }

  misfit({ seq }) {
    const message = N_("A later payment, prize or correction does not follow from the round.");
    return new Finding("payout", "sequel_mismatch", message, {}, seq);
  }

  follow(entry) {
    const isDecision = entry.kind.startsWith("change.");
    const add = {
      "round.paid": this.addPayment,
      "prize.proposed": this.addPrize,
      "correction.proposed": this.addCorrection,
    }[entry.kind];
    if (isDecision ? !this.waiting.has(entry.change) : !add || entry.round !== this.start.round) {
      throw new Finding("entries", "misplaced_entry", OUT_OF_ORDER, {}, entry.seq);
    }
    const fits = isDecision
      ? this.addDecision(entry)
      : same(entry.money, this.round.rules.currency) && add.call(this, entry);
    if (!fits) throw this.misfit(entry);
  }

  seatAmount(seat, amount, stated = null) {
    const { player, reference } = this.round.stakes[seat - 1];
    return { seat, player, amount, reference, paid: stated };
  }

  seatAmounts(amounts) {
    return amounts.map((amount, at) => this.seatAmount(at + 1, amount)).filter(({ amount }) => amount);
  }

  addPayment({ seats }) {
    return seats.every((given, at) => {
      const { seat, paid: net } = given;
      if (net === null || this.isStated[seat - 1] !== false || seat < seats[at - 1]?.seat) return false;
      const expected = this.seatAmount(seat, net - this.paid[seat - 1], net);
      [this.paid[seat - 1], this.isStated[seat - 1]] = [net, true];
      return same(given, expected);
    });
  }

  addPrize(entry) {
    const held = this.seatAmounts(heldBack(this.result));
    if (this.prize || !held.length) return false;
    this.prize = "waiting";
    this.waiting.set(entry.change, entry);
    return same([entry.seats, entry.meter], [held, takenByPrizes(this.round.rules, this.result)]);
  }

  staysRefused(result) {
    return this.isPrizeRefused && same(heldBack(result), heldBack(this.result));
  }

  addCorrection(entry) {
    const deck = deckOf(entry.result);
    if (this.round.isVoid || this.corrections >= MAX_CORRECTIONS || same(deck, deckOf(this.result)))
      return false;
    const result = settleGiven(this.game, this.round, deck, entry.seq);
    compareResults(entry.result, result, entry.seq, this.flag);
    const staysRefused = this.staysRefused(result);
    const seats = this.seatAmounts(minus(staysRefused ? dueAtOnce(result) : netsOf(result), this.due));
    let meter = null;
    if (result.meter && !staysRefused) {
      const now = takenByPrizes(this.round.rules, result);
      const was = this.isPrizeRefused
        ? { amount: 0n, reserve: 0n }
        : takenByPrizes(this.round.rules, this.result);
      const shift = { name: now.name, amount: was.amount - now.amount, reserve: was.reserve - now.reserve };
      if (shift.amount || shift.reserve) meter = shift;
    }
    this.waiting.set(entry.change, entry);
    return same([entry.result, entry.seats, entry.meter], [result, seats, meter]);
  }

  addDecision(entry) {
    const [made, isApproved] = [this.waiting.get(entry.change), entry.kind === "change.approved"];
    this.waiting.delete(entry.change);
    if (made.kind === "prize.proposed")
      [this.prize, this.isPrizeRefused] = [isApproved ? "approved" : "rejected", !isApproved];
    if (!isApproved) return true;
    if (entry.by === made.by) {
      throw new Finding(
        "payout",
        "own_proposal",
        N_("A prize or a correction was approved by whoever proposed it."),
        {},
        entry.seq,
      );
    }
    for (const one of made.seats) {
      this.due[one.seat - 1] += one.amount;
      if (entry.paid.some((other) => same(one, other))) this.paid[one.seat - 1] += one.amount;
    }
    if (made.kind === "correction.proposed") {
      [this.isPrizeRefused, this.result] = [this.staysRefused(made.result), made.result];
      this.corrections += 1;
    }
    return true;
  }
}
