// The words of the page, in the chosen language. A message is its English text, as in Housebook's catalogs.
"use strict";

/** What `housebook dispute checker` fixed in this page: `trust`, and for each language its words. */
const SETTINGS = JSON.parse(byId("settings").textContent);

let language = "en";

function _(message, values = {}, context = "") {
  const { messages } = SETTINGS.languages[language];
  const text = messages[`${context}|${message}`] ?? messages[`|${message}`] ?? message;
  return text.replace(/\{(\w+)\}/g, (_whole, name) => values[name]);
}

/** Other people's text, with the characters that could hide or reorder a line spelled out. */
function printable(text, most = 200) {
  const shown = characters(text) > most ? `${[...text].slice(0, most).join("")}…` : text;
  return shown.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`);
}

/** 5000 with two decimals is `50.00`. Thousands are never grouped. */
function decimal(units, decimals) {
  const digits = String(units < 0n ? -units : units).padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const fraction = decimals ? SETTINGS.languages[language].decimal + digits.slice(point) : "";
  return `${units < 0n ? "−" : ""}${digits.slice(0, point)}${fraction}`;
}

const money = ({ currency }, units) => `${decimal(units, currency.decimals)}\u00a0${currency.code}`;
const gain = (rules, units) => (units > 0n ? "+" : "") + money(rules, units);
const timeInUtc = (time) => `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
/** By this device's clock, which is how a player remembers it. */
const localTime = (time) =>
  new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "long" });

/** Each category's name, and the description of one such hand. */
const CATEGORY_WORDS = {
  five_of_a_kind: [N_("Five of a kind"), N_("Five of a kind ({group})")],
  royal_flush: [N_("Royal flush"), N_("Royal flush")],
  straight_flush: [N_("Straight flush"), N_("Straight flush ({top} high)")],
  four_of_a_kind: [N_("Four of a kind"), N_("Four of a kind ({group})")],
  full_house: [N_("Full house"), N_("Full house ({group} over {second})")],
  flush: [N_("Flush"), N_("Flush ({top} high)")],
  straight: [N_("Straight"), N_("Straight ({top} high)")],
  three_of_a_kind: [N_("Three of a kind"), N_("Three of a kind ({group})")],
  two_pair: [N_("Two pair"), N_("Two pair ({group} and {second})")],
  pair: [N_("Pair"), N_("Pair of {pair}")],
  high_card: [N_("High card"), N_("High card ({top})")],
};
const ONE_OF_A_RANK = N_("two, three, four, five, six, seven, eight, nine, ten, jack, queen, king, ace");
const SEVERAL_OF_A_RANK = N_(
  "twos, threes, fours, fives, sixes, sevens, eights, nines, tens, jacks, queens, kings, aces",
);

const ranksOf = (strength) => [16, 12, 8, 4, 0].map((shift) => (strength >> shift) & 15);
const rankWords = (names, rank, context) => _(names, {}, context).split(", ")[rank - 2];

/** Such as `Full house (queens over fives)`. */
function handWords(strength) {
  const [first, second, , fourth] = ranksOf(strength);
  const category = categoryOf(strength);
  if (category === "high_card" && first === ACE && second === 13) return _("High card (Ace-King)");
  return _(CATEGORY_WORDS[category][1], {
    top: rankWords(ONE_OF_A_RANK, first),
    group: rankWords(SEVERAL_OF_A_RANK, first),
    pair: rankWords(SEVERAL_OF_A_RANK, first, "pair of"),
    second: rankWords(SEVERAL_OF_A_RANK, fourth),
  });
}

const GROUP_DECIDES = N_("The rank of the set decides: {higher} beat {lower}.");
const KICKER_DECIDES = N_("The kicker decides: {higher} beats {lower}.");
const SECOND_KICKER_DECIDES = N_("The second kicker decides: {higher} beats {lower}.");
/** By the place among the five cards where two hands of a category first differ. */
const WHAT_DECIDES = {
  five_of_a_kind: { 0: GROUP_DECIDES },
  four_of_a_kind: { 0: GROUP_DECIDES, 4: KICKER_DECIDES },
  full_house: {
    0: GROUP_DECIDES,
    3: N_("The three of a kind is the same, so the pair decides: {higher} beat {lower}."),
  },
  three_of_a_kind: { 0: GROUP_DECIDES, 3: KICKER_DECIDES, 4: SECOND_KICKER_DECIDES },
  two_pair: {
    0: N_("The higher pair decides: {higher} beat {lower}."),
    2: N_("The higher pairs are equal, so the lower pair decides: {higher} beat {lower}."),
    4: KICKER_DECIDES,
  },
  pair: {
    0: N_("The pair decides: {higher} beat {lower}."),
    2: KICKER_DECIDES,
    3: SECOND_KICKER_DECIDES,
    4: N_("The third kicker decides: {higher} beats {lower}."),
  },
};
const CARD_DECIDES = [
  N_("The highest card decides: {higher} beats {lower}."),
  N_("The second highest card decides: {higher} beats {lower}."),
  N_("The third highest card decides: {higher} beats {lower}."),
  N_("The fourth highest card decides: {higher} beats {lower}."),
  N_("The fifth highest card decides: {higher} beats {lower}."),
];

/** Why one of two strengths wins, or neither. */
function comparisonWords(one, other) {
  if (one === other) {
    return one >> 20 >= FIRST_CATEGORY.three_card
      ? _("The three cards are equal in rank. A suit never breaks a tie.")
      : _("The best five cards are equal in rank. Neither a suit nor a sixth card breaks a tie.");
  }
  const strengths = descending([one, other]);
  const said = (message, [higher, lower]) => _(message, { higher, lower });
  const [category, lesserCategory] = strengths.map(categoryOf);
  if (category !== lesserCategory) {
    const names = [category, lesserCategory].map(leastHandWords);
    return said(N_("The category decides: {higher} beats {lower}."), names);
  }
  const [ours, theirs] = strengths.map(ranksOf);
  const place = ours.findIndex((rank, at) => rank !== theirs[at]);
  const isGroup = WHAT_DECIDES[category] && ours[place + 1] === ours[place];
  const name = (ranks) => rankWords(isGroup ? SEVERAL_OF_A_RANK : ONE_OF_A_RANK, ranks[place]);
  return said((WHAT_DECIDES[category] ?? CARD_DECIDES)[place], [ours, theirs].map(name));
}

/** A category, or another line of a paytable, such as `Pair of tens`. */
function leastHandWords(hand) {
  if (Object.hasOwn(CATEGORY_WORDS, hand)) return _(CATEGORY_WORDS[hand][0]);
  if (hand === "ace_king") return _("High card (Ace-King)");
  const least = LEAST_HANDS.five_card.get(hand);
  const rank = { pair_of_twos: 2, five_high: 5 }[hand] ?? 0;
  return handWords(least + (rank << 16));
}

function payWords(pay) {
  if (isOdds(pay)) return _("{won} to {staked}", { won: pay[0], staked: pay[1] });
  return pay === "push" ? _("push") : _("lost");
}

const OUTCOME_WORDS = {
  win: N_("Won"),
  lose: N_("Lost"),
  push: N_("Push"),
  fold: N_("Folded"),
  no_game: N_("No game"),
  void: N_("Void"),
};

const MISDEAL_WORDS = {
  exposed_card: N_("a card was exposed"),
  wrong_count: N_("a wrong number of cards was dealt"),
  wrong_order: N_("cards were dealt in the wrong order"),
  foul_deck: N_("the deck was not right"),
  shuffler_fault: N_("the shuffling machine failed"),
  other: N_("the deal went wrong"),
};

const DECISION_WORDS = {
  bet: N_("The player bet."),
  fold: N_("The player folded."),
  call: N_("The player called."),
  exchange: N_("The player exchanged {count} of the five cards."),
  raise: N_("The player raised {multiple} × the Ante."),
  check: N_("The player checked."),
  ride: N_("The player let the wager ride."),
  withdraw: N_("The player withdrew the wager."),
};

function decisionWords({ action, places, multiple, automatic }) {
  const made = _(DECISION_WORDS[action], { count: places.length, multiple });
  return automatic ? `${made} ${_("Time ran out, so the rules made this decision.")}` : made;
}

const WAGER_WORDS = new Map([
  ["ante", N_("Ante")],
  ["bet", N_("Bet")],
  ["exchange", N_("Exchange fee")],
  ["call", N_("Call")],
  ["pot", N_("Pot")],
  ["five_plus_one", N_("5+1 bet")],
  ["jackpot", N_("Jackpot bet")],
]);

/** The operator's label in this language, or else in English, or else the name that they chose. */
function wagerName(rules, name) {
  if (name.endsWith(BONUS))
    return _("Bonus on “{wager}”", { wager: wagerName(rules, name.slice(0, -BONUS.length)) });
  const terms = rules.wagers?.get(name) ?? offersOf(rules).get(name)?.terms;
  const label = terms?.label.get(language) || terms?.label.get("en");
  if (label) return printable(label);
  const isHousebooks = WAGER_WORDS.has(name) && (!terms || name === "ante" || USUAL_CARDS.has(name));
  return isHousebooks ? _(WAGER_WORDS.get(name)) : name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** How a wager came to its net. */
function wagerFate({ rules, isVoid }, { name, stake, net, odds, withheld, dropped, envy }) {
  const amount = (units) => money(rules, units);
  const parts = [];
  if (name === "jackpot") {
    const prize = net - envy + (isVoid ? 0n : stake);
    if (prize) parts.push(_("wins {amount} from the jackpot.", { amount: amount(prize) }));
    if (prize && !isVoid) parts.push(_("The stake is spent, win or lose."));
    if (!prize) parts.push(isVoid ? _("stake returned.") : _("stake lost."));
  } else if (odds) {
    parts.push(_("wins {amount} at {odds}.", { amount: amount(net + withheld), odds: payWords(odds) }));
  } else if (net > 0n) {
    parts.push(_("The player receives {amount}.", { amount: amount(net) }));
  } else if (net === 0n) {
    parts.push(_("stake returned."));
  } else if (rules.game === "showdown") {
    parts.push(_("put into the pot."));
  } else {
    parts.push(rules.exchange && name === "exchange" ? _("spent, win or lose.") : _("stake lost."));
  }
  if (dropped)
    parts.push(
      _("Rounding down dropped {fraction} of {unit}.", { fraction: dropped.join("/"), unit: amount(1n) }),
    );
  if (withheld) {
    parts.push(
      _("The cap limits this to {cap}, so {withheld} is withheld.", {
        cap: amount(net),
        withheld: amount(withheld),
      }),
    );
  }
  if (envy)
    parts.push(_("The house pays {amount} as envy of another player's hand.", { amount: amount(envy) }));
  return parts.join(" ");
}
