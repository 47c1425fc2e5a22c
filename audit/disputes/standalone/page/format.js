// Every field of a dispute file, of its entries and of its rules. Whatever is not here is never passed.
"use strict";

const MAX_FILE_BYTES = 2 ** 20;
const MAX_ENTRIES = 80;
const MAX_PROOF_HASHES = 53;
const NEWEST_FORMAT = 2;

const HASH = matching("32 bytes in hex", /^[0-9a-f]{64}$/);
const ORIGIN = matching("a log's origin", /^[!-*,-~]{1,200}$/);
const ROUND_ID = matching("a round's id", /^[a-z][a-z0-9_-]{0,31}-[1-9][0-9]{0,14}$/);
const REASON = textUpTo(2000);
// Date would take 30 February for a day in March, so the time must come back as it was written.
const TIME = reader(
  "a time in UTC",
  (value) => typeof value === "string" && /^[1-8]/.test(value) && new Date(value).toJSON() === value,
);

const DISPUTE_FILE = record({
  format: TEXT,
  version: integer(1, 1),
  round: TEXT,
  head: TEXT,
  rules: TEXT,
  entries: listOf(record({ entry: TEXT, proof: listOf(HASH, 0, MAX_PROOF_HASHES) }), 1, MAX_ENTRIES),
});

// A round's result

const RATIO = listOf(BIG, 2, 2);
const CATEGORY = oneOf(...RANKINGS.five_card);
const AMOUNT_OR_ZERO = optional(BIG, 0n);
const HAND = record({ cards: listOf(TEXT), category: nullable(CATEGORY), strength: INTEGER });
const WAGER = record({
  name: TEXT,
  stake: BIG,
  net: BIG,
  odds: optional(RATIO),
  withheld: AMOUNT_OR_ZERO,
  dropped: optional(RATIO),
  category: optional(CATEGORY),
  envy: AMOUNT_OR_ZERO,
});
const METER = record({
  amount: BIG,
  millionths: BIG,
  reserve: AMOUNT_OR_ZERO,
  reserve_millionths: AMOUNT_OR_ZERO,
});
const SEAT_RESULT = record({
  hand: HAND,
  outcome: oneOf("win", "lose", "push", "fold", "no_game", "void"),
  net: BIG,
  wagers: listOf(WAGER),
  shown: FLAG,
});
const METER_MOVE = record({
  name: TEXT,
  before: METER,
  contributions: BIG,
  house: BIG,
  prizes: BIG,
  after: METER,
  new: optional(FLAG, false),
  reserved: AMOUNT_OR_ZERO,
  released: AMOUNT_OR_ZERO,
});
const RESULT = record({
  deal: listOf(record({ position: INTEGER, to: INTEGER, cards: listOf(TEXT) })),
  seats: listOf(SEAT_RESULT),
  dealer: optional(HAND),
  meter: optional(METER_MOVE),
});

// Entries

const HEADER = {
  seq: COUNT,
  time: TIME,
  by: TEXT,
  v: integer(1, NEWEST_FORMAT),
  request: optional(record({ id: textUpTo(128), digest: HASH })),
};
const STAKE = record({
  player: TEXT,
  ante: BIG,
  side_bets: optional(mapOf(BIG), new Map()),
  reference: optional(TEXT),
});
const FOLLOWS = record({
  origin: ORIGIN,
  verifier_key: TEXT,
  head: TEXT,
  gap: oneOf("none", "known", "unknown"),
  lost_head: optional(TEXT),
});
const CURRENCY = record({ code: TEXT, decimals: INTEGER });
const AMOUNT = reader(
  "an amount",
  (value) => typeof value === "bigint" && Number.isSafeInteger(Number(value)),
);
const ROUND_END = {
  ...HEADER,
  round: TEXT,
  prev: COUNT,
  seed: optional(HASH),
  result: RESULT,
  paid: optional(listOf(nullable(AMOUNT)), []),
};

// Entries of a round that was dealt by hand

const BREACH = oneOf("ante_outside_limits", "side_bet_outside_limits", "table_suspended");
const BY_HAND = record({
  dealt_at: TIME,
  number: optional(textUpTo(128)),
  croupier: optional(textUpTo(128)),
  boxes: optional(listOf(nullable(integer(1, 99))), []),
  irregular: optional(record({ kinds: listOf(BREACH), reason: REASON })),
});
const MISDEAL = oneOf("exposed_card", "wrong_count", "wrong_order", "foul_deck", "shuffler_fault", "other");
const CHANGE_ID = matching("a proposal's id", /^[CA][1-9][0-9]{0,14}$/);
const NAMED_METER = { name: matching("a meter's name", METER_NAME) };
const SEAT_AMOUNT = record({
  seat: integer(1, 7),
  player: TEXT,
  amount: AMOUNT,
  reference: optional(TEXT),
  paid: optional(AMOUNT),
});
const METER_SHIFT = record({ ...NAMED_METER, amount: AMOUNT, reserve: AMOUNT });
const METER_CHANGES = optional(
  listOf(record({ ...NAMED_METER, before: optional(METER), after: optional(METER) })),
  [],
);
const SEQUEL = {
  ...HEADER,
  round: ROUND_ID,
  origin: optional(ORIGIN),
  money: CURRENCY,
  seats: listOf(SEAT_AMOUNT),
};
const DECISION = { ...HEADER, change: CHANGE_ID, reason: optional(REASON) };
const SEQUELS = {
  "round.paid": { ...SEQUEL, seats: listOf(SEAT_AMOUNT, 1, 7) },
  "prize.proposed": { ...SEQUEL, change: CHANGE_ID, meter: METER_SHIFT },
  "correction.proposed": {
    ...SEQUEL,
    change: CHANGE_ID,
    result: RESULT,
    meter: optional(METER_SHIFT),
    reason: REASON,
  },
  "change.approved": { ...DECISION, meters: METER_CHANGES, paid: optional(listOf(SEAT_AMOUNT), []) },
  "change.rejected": { ...DECISION, meters: METER_CHANGES },
  "change.cancelled": DECISION,
};

const ENTRY = tagged("kind", {
  "log.created": {
    ...HEADER,
    format: integer(1, 1),
    origin: ORIGIN,
    mode: oneOf("test", "live"),
    verifier_key: TEXT,
    operator: textUpTo(200),
    timezone: TEXT,
    day_starts: TEXT,
    follows: optional(FOLLOWS),
  },
  "round.started": {
    ...HEADER,
    round: ROUND_ID,
    shift: optional(COUNT, 0),
    rules: TEXT,
    commitment: optional(HASH),
    seats: listOf(STAKE),
    positions: listOf(INTEGER),
    upcard: optional(TEXT),
    client_seed: optional(TEXT, ""),
    change: optional(TEXT),
    by_hand: optional(BY_HAND),
  },
  "round.decided": {
    ...HEADER,
    round: TEXT,
    prev: COUNT,
    seat: COUNT,
    action: TEXT,
    places: optional(listOf(COUNT), []),
    position: optional(COUNT),
    show: optional(FLAG, false),
    automatic: optional(FLAG, false),
    multiple: optional(COUNT, 0),
  },
  "round.settled": ROUND_END,
  "round.voided": { ...ROUND_END, reason: REASON, player_note: optional(REASON), misdeal: optional(MISDEAL) },
  ...SEQUELS,
});

// Rules

const LIMITS = record({ min: BIG, max: BIG });
const RANKING = oneOf(...Object.keys(RANKINGS));
const LABEL = optional(mapOf(TEXT), new Map());
const PAY_LINES = mapOf((pay, path) => (Array.isArray(pay) ? RATIO : oneOf("push", "lost"))(pay, path));
const COUNT_OR_ZERO = optional(INTEGER, 0);
const SIDE_BET = {
  cards: optional(
    record({ seat: COUNT_OR_ZERO, dealer: COUNT_OR_ZERO, board: COUNT_OR_ZERO, upcard: COUNT_OR_ZERO }),
  ),
  ranking: optional(RANKING, "five_card"),
  label: LABEL,
};
const ODDS_BET = record({
  ...SIDE_BET,
  stake: LIMITS,
  pays: PAY_LINES,
  on_fold: optional(oneOf("stands", "lost"), "stands"),
});
const PRIZE = record({ amount: AMOUNT_OR_ZERO, share_millionths: AMOUNT_OR_ZERO, for_one: AMOUNT_OR_ZERO });
const JACKPOT = record({
  ...SIDE_BET,
  meter: TEXT,
  stake: BIG,
  contribution_millionths: BIG,
  reset: BIG,
  prizes: mapOf(PRIZE, CATEGORY),
  envy: optional(mapOf(BIG, CATEGORY), new Map()),
  reserve_millionths: AMOUNT_OR_ZERO,
});
const SIDE_BETS = record({
  five_plus_one: optional(ODDS_BET),
  jackpot: optional(JACKPOT),
  others: optional(mapOf(ODDS_BET), new Map()),
});
const PAY_KEYS = ["win", "tie", "lose", "no_game", "pays", "bonus"];
const WAGER_TERMS = record({
  stake: optional(INTEGER),
  label: LABEL,
  ...Object.fromEntries(PAY_KEYS.map((key) => [key, optional(PAY_LINES)])),
});
const STREET = record({
  board: INTEGER,
  wager: TEXT,
  otherwise: oneOf("check", "fold", "withdraw"),
  multiples: optional(listOf(INTEGER), []),
});
const TABLE = {
  semantics: INTEGER,
  name: TEXT,
  description: TEXT,
  currency: CURRENCY,
  seats: INTEGER,
  ante: LIMITS,
  deck: record({ decks: INTEGER, jokers: INTEGER, wild_ranks: listOf(TEXT) }),
  timeout: nullable(record({ seconds: INTEGER, action: TEXT })),
};
const AGAINST_THE_HOUSE = {
  max_payout: nullable(BIG),
  side_bets: SIDE_BETS,
  dealt: optional(oneOf("by_hand")),
};
const RULES = tagged("game", {
  caribbean: {
    ...TABLE,
    paytable: record({ name: TEXT, pays: mapOf(RATIO, CATEGORY) }),
    bet_multiple: INTEGER,
    dealer_qualifies: oneOf("ace_king", "pair"),
    exchange: nullable(record({ fees: mapOf(INTEGER), forces_bet: listOf(INTEGER) })),
    ...AGAINST_THE_HOUSE,
  },
  showdown: { ...TABLE, cards: INTEGER, call_multiple: INTEGER },
  banked: {
    ...TABLE,
    cards: record({ seat: INTEGER, dealer: INTEGER, board: INTEGER }),
    ranking: RANKING,
    dealer_qualifies: nullable(TEXT),
    wagers: mapOf(WAGER_TERMS),
    streets: listOf(STREET),
    ...AGAINST_THE_HOUSE,
  },
});

/** An entry or the rules. Each has one spelling, so that no two readers can disagree on it. */
function readSigned(text, shape, name) {
  const parsed = parseJson(text);
  const read = shape(parsed, name);
  if (canonicalJson(parsed) !== text) throw new Malformed(`${name} is not canonical JSON`);
  return read;
}
