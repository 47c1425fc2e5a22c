-- Layout 2: layout 1, with the board, a raise's multiple and rounds dealt by hand.
-- `verify` compares a file's schema with this text, so it never changes: a new
-- layout is a new file. Only entries.seq, entries.entry and head.note are evidence.

CREATE TABLE entries (
  seq INTEGER PRIMARY KEY,
  entry TEXT NOT NULL,
  leaf BLOB,
  kind TEXT,
  subject TEXT,
  time TEXT,
  request TEXT
);
CREATE TABLE head (note TEXT NOT NULL);
CREATE TABLE tree (level INTEGER, position INTEGER, hash BLOB, PRIMARY KEY (level, position)) WITHOUT ROWID;
CREATE TABLE players (seq INTEGER, player TEXT, PRIMARY KEY (seq, player)) WITHOUT ROWID;
CREATE TABLE snapshots (size INTEGER PRIMARY KEY, state BLOB NOT NULL, note TEXT NOT NULL);
CREATE TABLE shift_keys (shift INTEGER PRIMARY KEY, sealed BLOB NOT NULL);

CREATE INDEX entries_by_subject ON entries (subject) WHERE subject IS NOT NULL;
CREATE INDEX entries_by_time ON entries (time) WHERE time IS NOT NULL;
CREATE INDEX entries_by_request ON entries (request) WHERE request IS NOT NULL;
CREATE INDEX events_by_kind ON entries (kind)
  WHERE kind <> 'round.started' AND kind <> 'round.decided' AND kind <> 'round.settled';
CREATE INDEX rounds_by_number ON entries (rtrim(subject, '0123456789'), json_extract(entry, '$.by_hand.number'))
  WHERE kind = 'round.started' AND instr(entry, ',"by_hand":{') AND json_valid(entry);
CREATE INDEX players_by_name ON players (player);

CREATE TRIGGER entries_in_order BEFORE INSERT ON entries
  WHEN NEW.seq IS NOT coalesce((SELECT max(seq) FROM entries) + 1, 0)
  BEGIN SELECT RAISE(ABORT, 'the log is append-only: an entry takes the next seq'); END;
CREATE TRIGGER entries_never_change BEFORE UPDATE ON entries
  BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER entries_never_leave BEFORE DELETE ON entries
  BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE VIEW rules AS
  SELECT subject AS rules_hash, json_extract(entry, '$.document') AS document
  FROM entries INDEXED BY events_by_kind
  WHERE kind = 'rules.stored'
    AND kind <> 'round.started' AND kind <> 'round.decided' AND kind <> 'round.settled'
  UNION ALL
  SELECT carried.key, carried.value
  FROM entries, json_each(entries.entry, '$.carried.rules') AS carried
  WHERE entries.seq = 1;

CREATE VIEW rounds AS
  SELECT
    started.subject AS round,
    substr(rtrim(started.subject, '0123456789'), 1, length(rtrim(started.subject, '0123456789')) - 1) AS table_name,
    started.time AS time,
    ended.time AS ended,
    coalesce(substr(ended.kind, 7), 'open') AS status,
    rules.rules_hash,
    json_extract(rules.document, '$.name') AS rules_name,
    json_extract(rules.document, '$.currency.code') AS currency,
    json_extract(rules.document, '$.currency.decimals') AS decimals,
    json_array_length(started.entry, '$.seats') AS seats,
    (SELECT sum(json_extract(value, '$.net')) FROM json_each(ended.entry, '$.result.seats')) AS net_units,
    json_extract(started.entry, '$.upcard') AS upcard,
    json_extract(ended.entry, '$.result.dealer.category') AS dealer_category,
    json_extract(started.entry, '$.shift') AS shift,
    json_extract(started.entry, '$.commitment') AS commitment,
    coalesce(json_extract(started.entry, '$.client_seed'), '') AS client_seed,
    json_extract(ended.entry, '$.seed') AS seed,
    started.seq AS started_seq,
    ended.seq AS ended_seq,
    (SELECT group_concat(card.value, ' ')
     FROM json_each(ended.entry, '$.result.deal') AS dealt, json_each(dealt.value, '$.cards') AS card
     WHERE json_extract(dealt.value, '$.to') = -1) AS board,
    json_extract(started.entry, '$.by_hand') IS NOT NULL AS recorded,
    coalesce(json_extract(started.entry, '$.by_hand.dealt_at'), started.time) AS dealt_at,
    json_extract(started.entry, '$.by_hand.number') AS table_number,
    json_extract(started.entry, '$.by_hand.croupier') AS croupier,
    json_extract(started.entry, '$.by_hand.irregular.reason') AS irregular,
    json_extract(ended.entry, '$.misdeal') AS misdeal
  FROM entries AS started
  LEFT JOIN entries AS ended
    ON ended.subject = started.subject AND ended.kind IN ('round.settled', 'round.voided')
  LEFT JOIN rules ON rules.rules_hash = json_extract(started.entry, '$.rules')
  WHERE started.kind = 'round.started';

CREATE VIEW cards AS
  SELECT
    entries.subject AS round,
    json_extract(dealt.value, '$.position') + card.key AS position,
    card.value AS card,
    CASE json_extract(dealt.value, '$.to') WHEN -1 THEN 'board' WHEN 0 THEN 'dealer' ELSE 'seat' END AS holder,
    nullif(max(json_extract(dealt.value, '$.to'), 0), 0) AS seat,
    entries.seq
  FROM entries, json_each(entries.entry, '$.result.deal') AS dealt, json_each(dealt.value, '$.cards') AS card
  WHERE entries.kind IN ('round.settled', 'round.voided') AND card.value <> '??';

CREATE VIEW decisions AS
  SELECT
    subject AS round,
    json_extract(entry, '$.seat') AS seat,
    json_extract(entry, '$.action') AS action,
    json_extract(entry, '$.places') AS places,
    coalesce(json_extract(entry, '$.automatic'), 0) AS automatic,
    json_extract(entry, '$.time') AS time,
    json_extract(entry, '$.by') AS actor,
    seq,
    json_extract(entry, '$.multiple') AS multiple
  FROM entries
  WHERE kind = 'round.decided';

CREATE VIEW wagers AS
  SELECT
    rounds.round,
    rounds.table_name,
    rounds.ended,
    seat.key + 1 AS seat,
    json_extract(started.entry, '$.seats[' || seat.key || '].player') AS player,
    json_extract(seat.value, '$.hand.category') AS category,
    json_extract(seat.value, '$.outcome') AS outcome,
    json_extract(wager.value, '$.name') AS name,
    json_extract(wager.value, '$.stake') AS stake_units,
    json_extract(wager.value, '$.odds[0]') || ' to ' || json_extract(wager.value, '$.odds[1]') AS odds,
    coalesce(json_extract(wager.value, '$.withheld'), 0) AS withheld_units,
    json_extract(wager.value, '$.net') AS net_units,
    rounds.currency,
    rounds.decimals,
    rounds.rules_hash
  FROM rounds
  JOIN entries AS started ON started.seq = rounds.started_seq
  JOIN entries AS ended ON ended.seq = rounds.ended_seq,
  json_each(ended.entry, '$.result.seats') AS seat,
  json_each(seat.value, '$.wagers') AS wager;

CREATE VIEW corrections AS
  SELECT
    proposed.subject AS round,
    json_extract(proposed.entry, '$.change') AS change,
    approved.time,
    (SELECT group_concat(card.value, ' ')
     FROM json_each(proposed.entry, '$.result.deal') AS dealt, json_each(dealt.value, '$.cards') AS card) AS cards,
    (SELECT sum(json_extract(value, '$.net')) FROM json_each(proposed.entry, '$.result.seats')) AS net_units,
    proposed.seq AS proposed_seq,
    approved.seq AS approved_seq
  FROM entries AS proposed
  JOIN entries AS approved
    ON approved.subject = json_extract(proposed.entry, '$.change') AND approved.kind = 'change.approved'
  WHERE proposed.kind = 'correction.proposed' AND json_extract(proposed.entry, '$.origin') IS NULL;

CREATE VIEW payments AS
  SELECT entries.subject AS round, paid.key + 1 AS seat, paid.value AS paid_units, entries.time, entries.seq
  FROM entries, json_each(entries.entry, '$.paid') AS paid
  WHERE entries.kind IN ('round.settled', 'round.voided') AND paid.value IS NOT NULL
  UNION ALL
  SELECT entries.subject, json_extract(seat.value, '$.seat'), json_extract(seat.value, '$.paid'), entries.time, entries.seq
  FROM entries, json_each(entries.entry, '$.seats') AS seat
  WHERE entries.kind = 'round.paid' AND json_extract(entries.entry, '$.origin') IS NULL;
