// A round's rules. The file cannot prove that they were the table's, but a player can compare the two.
"use strict";

const PAY_KEY_WORDS = {
  win: N_("if the player's hand is higher"),
  tie: N_("if the hands are equal"),
  lose: N_("if the dealer's hand is higher"),
  no_game: N_("if the dealer does not qualify"),
  pays: N_("for the player's hand alone"),
  bonus: N_("as a bonus, even if the wager loses"),
};

function showRules(rules) {
  const table = (caption, rows) => [element("h3", caption), facts(rows)];
  const orBetter = (hand) => _("{hand} or better", { hand: leastHandWords(hand) });
  const lines = (pays, ranking) =>
    fromTheTop(pays, ranking).map(([hand, pay]) => {
      // A line also pays every higher hand that has no line of its own.
      const [at, categories] = [RANKINGS[ranking].indexOf(hand), RANKINGS[ranking]];
      if (at === 0 && !pays.has("pair"))
        return [pays.size > 1 ? _("Any other hand") : _("Any hand"), payWords(pay)];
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
  const wild = rules.deck.wild_ranks.map((rank) => rankWords(SEVERAL_OF_A_RANK, RANKS.indexOf(rank) + 2));
  const limits = { least: money(rules, rules.ante.min), most: money(rules, rules.ante.max) };
  const fees = [...(rules.exchange?.fees ?? [])].map(([count, multiple]) => [
    _("{count} of the five cards", { count }),
    _("{multiple} × the Ante", { multiple }),
  ]);
  const envy = ({ envy: all, ranking }) => {
    const each = fromTheTop(all, ranking).map(
      ([hand, due]) => `${leastHandWords(hand)} ${money(rules, due)}`,
    );
    const amounts = each.join("; ");
    return (
      amounts && _("Envy, paid for the hand of each other player who made this bet: {amounts}.", { amounts })
    );
  };
  return folded(
    _("The rules of this round"),
    list("ul", [
      _("The Ante is from {least} to {most}.", limits),
      rules.timeout && !rules.dealt && _("Time to decide: {seconds} s.", rules.timeout),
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
    fees.length && table(_("Exchange fee"), fees),
    [...(rules.wagers ?? [])].map(([name, terms]) =>
      PAY_KEYS.filter((key) => terms[key]).map((key) =>
        table(`${wagerName(rules, name)}, ${_(PAY_KEY_WORDS[key])}`, lines(terms[key], rules.ranking)),
      ),
    ),
    [...offersOf(rules)].map(([name, { terms }]) => [
      table(wagerName(rules, name), terms.prizes ? prizes(terms) : lines(terms.pays, terms.ranking)),
      element("p", envy(terms)),
    ]),
  );
}
