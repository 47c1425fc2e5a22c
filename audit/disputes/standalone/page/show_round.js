// The round as it was worked out again: its cards, and each seat's payout.
"use strict";

/** These say that the recorded result is wrong. Any other finding puts what was worked out in doubt too. */
const WRONG_RESULT = ["ranking_mismatch", "payout_mismatch", "shown_mismatch", "meter_mismatch"];

function canShowRound({ checked, findings, start }) {
  // At a table that is dealt by hand, the record is all that is known of the cards.
  const leavesItSound = ({ code }) =>
    code === "card_mismatch" ? !start.by_hand : code === "no_quorum" || WRONG_RESULT.includes(code);
  return checked.has("payout") && findings.every(leavesItSound);
}

const dealtAt = (start) => start.by_hand?.dealt_at ?? start.time;

/** A holder's own cards. If they are not just the five that count, those are drawn too. */
function showHand({ rules, result, round }, caption, hand) {
  const all = [...hand.cards, ...firstDealt(result.deal, BOARD)];
  const made = !round.isVoid && hand.category ? hand : null;
  if (!made || (all.length <= 5 && all.length === hand.cards.length))
    return drawCards(caption, hand.cards, made);
  const five = bestFive(all, hand.strength, rules.deck.wild_ranks);
  return [drawCards(caption, hand.cards), drawCards(_("The best five"), five, made)];
}

/** Against the dealer's hand, or at a showdown, a loser's against the winner's. */
function whyWords({ rules, result: { dealer, seats } }, { hand, outcome }) {
  if (outcome === "no_game") return _("The dealer does not qualify.");
  const winner = rules.game === "showdown" && seats.find((other) => other.outcome === "win");
  const rival = dealer ?? (outcome === "lose" && winner.hand);
  return rival && ["win", "lose", "push"].includes(outcome) && comparisonWords(hand.strength, rival.strength);
}

function showRound(report) {
  const { round, result, recorded, standing, start, end, created, rules } = report;
  const board = firstDealt(result.deal, BOARD);
  const clientSeed = printable(start.client_seed, MAX_CLIENT_SEED_BYTES);
  const unqualified = !round.isVoid && result.dealer?.category && !dealerQualifies(rules, result.dealer);
  return [
    section(
      _("Round {round}", { round: start.round }),
      facts([
        [_("Operator"), printable(created.operator)],
        [_("Game"), printable(rules.name)],
        [_("Time"), localTime(dealtAt(start))],
        clientSeed && [_("Client seed"), element("bdi", clientSeed)],
      ]),
      round.isVoid && element("p.note", _("The round was voided.")),
      end.misdeal && element("p", _("Misdeal: {kind}.", { kind: _(MISDEAL_WORDS[end.misdeal]) })),
      end.player_note && element("p", `${_("Note from the casino")}: ${printable(end.player_note, 2000)}`),
      !same(result, recorded) &&
        element("p.note", _("This page shows the cards and payouts as they were worked out again.")),
      standing?.corrections > 0 &&
        element(
          "p.note",
          _(
            "The recorded cards were corrected later, with a second person's approval. These are the corrected ones.",
          ),
        ),
      start.by_hand?.irregular &&
        element(
          "p.note",
          _("The table recorded this round as irregular. Its stakes may be outside the limits."),
        ),
      drawCards(_("The board"), board),
      result.dealer && showHand(report, _("Dealt to the dealer"), result.dealer),
      unqualified && element("p", _("The dealer does not qualify.")),
    ),
    seatsOf(round.stakes).map((seat) => showSeat(report, seat)),
  ];
}

function showSeat(report, seat) {
  const { round, result, rules } = report;
  const { hand, outcome, net, wagers } = result.seats[seat - 1];
  const exchanged = moveOf(round.moves, seat, "exchange");
  const row = (one) => [
    element("strong", wagerName(rules, one.name), one.stake ? ` ${money(rules, one.stake)}` : ""),
    one.category && ` (${leastHandWords(one.category)})`,
    `: ${wagerFate(round, one)}`,
  ];
  return section(
    [_("Seat {seat}", { seat }), " · ", element("bdi", printable(round.stakes[seat - 1].player))],
    exchanged && drawCards(_("Dealt to the player"), firstDealt(result.deal, seat)),
    showHand(report, exchanged ? _("After the exchange") : _("Dealt to the player"), hand),
    element(
      "p",
      round.moves
        .filter((move) => move.seat === seat)
        .map(decisionWords)
        .join(" "),
    ),
    element("p", whyWords(report, result.seats[seat - 1])),
    list("ul", wagers.map(row)),
    facts([
      [_("Outcome"), _(OUTCOME_WORDS[outcome])],
      [_("Net by the rules"), element("strong.net", gain(rules, net))],
    ]),
    report.standing && showPayment(report, seat),
    showDifference(report, seat),
  );
}

/** Negative if the player was overpaid. At a table that is dealt by hand, a true record can show either. */
function owedTo({ result, recorded, standing }, seat) {
  if (standing) return standing.due[seat - 1] - standing.paid[seat - 1];
  const { net } = result.seats[seat - 1];
  return net - (recorded.seats[seat - 1]?.net ?? net);
}

function showDifference(report, seat) {
  const { rules, result, recorded } = report;
  const [{ net }, was, owed] = [result.seats[seat - 1], recorded.seats[seat - 1]?.net, owedTo(report, seat)];
  const nets = was !== undefined && was !== net && { recorded: gain(rules, was), net: gain(rules, net) };
  return [
    nets && element("p.note", _("The recorded net is {recorded}, and the rules give {net}.", nets)),
    owed !== 0n && element("p.note.difference", owedWords(rules, owed)),
  ];
}

function showPayment({ rules, result, standing }, seat) {
  const isHeld = heldBack(result)[seat - 1] !== 0n;
  return [
    isHeld &&
      standing.prize === "waiting" &&
      element("p.note", _("The jackpot prize needs a manager's approval, which is not in this file.")),
    isHeld &&
      standing.isPrizeRefused &&
      element("p.note.difference", _("A manager refused the jackpot prize. Ask the casino why.")),
    standing.isStated[seat - 1]
      ? facts([[_("Net that the table says it paid"), gain(rules, standing.paid[seat - 1])]])
      : element("p", _("The file does not say what the table really paid.")),
  ];
}

function owedWords(rules, owed) {
  const amount = money(rules, owed < 0n ? -owed : owed);
  const words =
    owed > 0n
      ? _("The player is owed {amount}.", { amount })
      : _("The player was overpaid by {amount}.", { amount });
  return `${words} ${_("This leaves out any later adjustment.")}`;
}
