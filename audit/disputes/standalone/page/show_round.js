// The round as it was worked out again: its cards, each seat's payout, and its rules.
"use strict";

/** These say that the recorded result is wrong. Any other finding puts what was worked out in doubt too. */
const WRONG_RESULT = ["ranking_mismatch", "payout_mismatch", "shown_mismatch", "meter_mismatch"];

function canShowRound({ checked, findings, start }) {
  // At a table that is dealt by hand, the record is all that is known of the cards.
  const leavesItSound = ({ code }) =>
    code === "card_mismatch" ? !start.by_hand : code === "no_quorum" || WRONG_RESULT.includes(code);
  return checked.has("payout") && findings.every(leavesItSound);
}

function showRound(report) {
  const { round, result, recorded, standing, start, end, created, rules } = report;
  const board = firstDealt(result.deal, BOARD);
  const unqualified = !round.isVoid && result.dealer?.category && !dealerQualifies(rules, result.dealer);
  return [
    section(
      _("Round {round}", { round: start.round }),
      facts([
        [_("Operator"), printable(created.operator)],
        [_("Game"), printable(rules.name)],
        [_("Time"), timeInUtc(start.by_hand?.dealt_at ?? start.time)],
      ]),
      round.isVoid && element("p.note", _("The round was voided.")),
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
      drawCards(_("Dealt to the dealer"), result.dealer?.cards ?? [], !round.isVoid && result.dealer),
      unqualified && element("p", _("The dealer does not qualify.")),
    ),
    seatsOf(round.stakes).map((seat) => showSeat(report, seat)),
  ];
}

function showSeat(report, seat) {
  const { round, result, rules } = report;
  const { hand, outcome, net, wagers } = result.seats[seat - 1];
  const exchanged = moveOf(round.moves, seat, "exchange");
  const made = !round.isVoid && hand;
  const row = (one) => [
    element("strong", wagerName(rules, one.name), one.stake ? ` ${money(rules, one.stake)}` : ""),
    one.category && ` (${leastHandWords(one.category)})`,
    `: ${wagerFate(round, one)}`,
  ];
  return section(
    [_("Seat {seat}", { seat }), " · ", element("bdi", printable(round.stakes[seat - 1].player))],
    drawCards(_("Dealt to the player"), firstDealt(result.deal, seat), !exchanged && made),
    exchanged && drawCards(_("After the exchange"), hand.cards, made),
    element(
      "p",
      round.moves
        .filter((move) => move.seat === seat)
        .map(decisionWords)
        .join(" "),
    ),
    list("ul.wagers", wagers.map(row)),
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

const PAY_KEY_WORDS = {
  win: N_("if the player's hand is higher"),
  tie: N_("if the hands are equal"),
  lose: N_("if the dealer's hand is higher"),
  no_game: N_("if the dealer does not qualify"),
  pays: N_("for the player's hand alone"),
  bonus: N_("as a bonus, even if the wager loses"),
};

/**
 * The file cannot prove that these were the table's rules, but a player can compare them with what
 * was shown.
 */
function showRules(rules) {
  const table = (caption, rows) => [element("h3", caption), facts(rows)];
  const orBetter = (hand) => _("{hand} or better", { hand: leastHandWords(hand) });
  const lines = (pays, ranking) =>
    fromTheTop(pays, ranking).map(([hand, pay]) => {
      // A line also pays every higher hand that has no line of its own.
      const [at, categories] = [RANKINGS[ranking].indexOf(hand), RANKINGS[ranking]];
      const isAlone =
        at >= 0 && (pays.has(categories[at + 1]) || hand === "royal_flush" || hand === "five_of_a_kind");
      return [isAlone ? leastHandWords(hand) : orBetter(hand), payWords(pay)];
    });
  const prizeWords = ({ amount, share_millionths: share }) =>
    amount
      ? money(rules, amount)
      : _("{percent}% of the meter", { percent: decimal(share, 4).replace(/[.,]?0{1,4}$/, "") });
  const prizes = ({ prizes: all, ranking }) =>
    fromTheTop(all, ranking).map(([hand, prize]) => [leastHandWords(hand), prizeWords(prize)]);
  const cap = rules.max_payout && { cap: money(rules, rules.max_payout) };
  const wild = rules.deck.wild_ranks.map((rank) => _(SEVERAL_OF_A_RANK).split(", ")[RANKS.indexOf(rank)]);
  return folded(
    _("The rules of this round"),
    list("ul", [
      rules.bet_multiple && _("The Bet is {multiple} × the Ante.", { multiple: rules.bet_multiple }),
      rules.call_multiple && _("A call costs {multiple} × the Ante.", { multiple: rules.call_multiple }),
      rules.call_multiple && _("The best hand left takes the pot, and equal hands split it."),
      rules.dealer_qualifies &&
        _("The dealer qualifies with: {hand}.", { hand: orBetter(rules.dealer_qualifies) }),
      rules.ranking === "three_card" &&
        _("With three cards, three of a kind beats a straight, which beats a flush."),
      rules.deck.jokers && _("A joker stands for the card that makes the best hand."),
      wild.length && _("Wild cards: {ranks}.", { ranks: wild.join(", ") }),
      cap && rules.paytable && _("A Bet wins at most {cap}.", cap),
      cap &&
        rules.wagers &&
        _(
          "A player's wagers and bonuses win at most {cap} together, not counting side bets. What is withheld comes off the largest win first.",
          cap,
        ),
    ]),
    rules.paytable && table(_("Bet"), lines(rules.paytable.pays, "five_card")),
    [...(rules.wagers ?? [])].map(([name, terms]) =>
      PAY_KEYS.filter((key) => terms[key]).map((key) =>
        table(`${wagerName(rules, name)}, ${_(PAY_KEY_WORDS[key])}`, lines(terms[key], rules.ranking)),
      ),
    ),
    [...offersOf(rules)].map(([name, { terms }]) =>
      table(wagerName(rules, name), terms.prizes ? prizes(terms) : lines(terms.pays, terms.ranking)),
    ),
  );
}
