// The check of a dispute file, from its bytes to a verdict. Start reading here.
"use strict";

/** How far a witness's clock may be ahead of this one's. */
const CLOCK_SKEW_SECONDS = 300;

/**
 * `trust` is what was obtained elsewhere than from the file: `keys`, of which the log's must be one if there
 * are any, and `policy`, which is null or a C2SP policy's `logs`, `witnesses`, `groups` and `quorum`.
 * The report's `verdict` is `passed`, `failed` or `cannot`. Its other parts are set once they are known to
 * be signed. Call `requireWebCrypto` first.
 */
async function checkDisputeFile(bytes, trust) {
  const report = emptyReport();
  try {
    const file = readDisputeFile(bytes);
    await checkSignature(report, file, trust);
    if (trust.policy?.quorum) await checkWitnesses(report, trust.policy);
    const entries = await signedEntries(report.head, file);
    const { start, end, ...between } = roundOf(report, file, entries);
    report.checked.add("entries");
    Object.assign(report, { start, end, rules: await rulesOf(file, start) });
    report.checked.add("rules");
    await replay(report, report.rules, { start, end, ...between });
  } catch (error) {
    if (error instanceof Finding) report.findings.push(error);
    else if (error instanceof CannotCheck) report.obstacle = error;
    else
      report.obstacle = new CannotCheck(
        "page_fault",
        N_("This page went wrong. That says nothing about the round."),
        String(error),
      );
  }
  report.verdict = report.findings.length ? "failed" : report.obstacle ? "cannot" : "passed";
  return report;
}

const emptyReport = () => ({ findings: [], checked: new Set(), cosigners: new Map() });

const ANOTHER_KIND = N_(
  "This is another kind of file. A statement, a picture or a zip cannot be checked. The name of a dispute file usually ends in .json.",
);

function readDisputeFile(bytes) {
  if (bytes.length > MAX_FILE_BYTES)
    throw new CannotCheck("not_a_dispute_file", ANOTHER_KIND, "it is over 1 MiB");
  let mayBeOne = !bytes.length; // rather than the wrong file altogether
  try {
    const text = decodeText(bytes);
    mayBeOne ||= /^\s*\{/.test(text) || text.includes("housebook-dispute");
    const fields = parseJson(text);
    mayBeOne = fields instanceof Map && fields.get("format") === "housebook-dispute";
    if (!mayBeOne) throw new Malformed('it does not say "format": "housebook-dispute"');
    const version = fields.get("version");
    if (typeof version === "bigint" && version > 1n) throw notKnown(`the file has version ${version}`);
    return DISPUTE_FILE(fields, "file");
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    const message = mayBeOne
      ? N_("This is not a whole dispute file. Ask the casino for it again, and do not edit it.")
      : ANOTHER_KIND;
    throw new CannotCheck("not_a_dispute_file", message, error.message);
  }
}

/** One field of an entry that is not yet known to be signed. */
function unsignedField(text, name) {
  try {
    const fields = parseJson(text);
    return fields instanceof Map ? fields.get(name) : undefined;
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

const NO_FIRST_ENTRY = N_("The file does not begin with the log's first entry, which names its key.");

async function checkSignature(report, file, { keys, policy }) {
  const named = unsignedField(file.entries[0].entry, "verifier_key");
  const key = typeof named === "string" && (await parseKey(named, LOG_KEY));
  if (!key) throw new Finding("signature", "bad_first_entry", NO_FIRST_ENTRY);
  const lists = { wrong_key: keys, log_not_in_policy: policy?.logs ?? [] };
  for (const [code, trusted] of Object.entries(lists)) {
    if (!trusted.length || trusted.includes(key.text)) continue;
    const message = trusted.some((text) => text.startsWith(`${key.name}+`))
      ? N_("The file names another key than the one that this page was given.")
      : N_(
          "This page was not given the key that the file names. A casino gets a new key with each new log, so first ask whoever gave you the key or this page whether they have another.",
        );
    throw new Finding("signature", code, message);
  }
  const head = await openHead(file.head, key);
  if (!head) throw new Finding("signature", "bad_signature", N_("The signature is not valid."));
  Object.assign(report, { key, head, anchored: Object.values(lists).some((trusted) => trusted.length) });
  report.checked.add("signature");
}

async function checkWitnesses(report, policy) {
  const latest = Date.now() / 1000 + CLOCK_SKEW_SECONDS;
  for (const witness of policy.witnesses) {
    const key = await parseKey(witness.key, WITNESS_KEY);
    const time = await cosignedAt(report.head, key, latest);
    if (time !== null) report.cosigners.set(witness.name, { name: key.name, time });
  }
  if (!hasQuorum(policy, report.cosigners.keys())) {
    const message = N_(
      "Too few of the required witnesses have signed. Ask the casino for a newer copy of the file.",
    );
    report.findings.push(new Finding("witnesses", "no_quorum", message));
  }
  report.checked.add("witnesses");
}

async function signedEntries(head, file) {
  for (const { entry, proof } of file.entries) {
    const seq = unsignedField(entry, "seq");
    if (typeof seq !== "bigint" || !(await isUnderHead(head, seq, entry, proof))) {
      throw new Finding("entries", "not_signed", N_("An entry in the file is not as it was signed."));
    }
  }
  return file.entries.map(({ entry }) => readEntry(entry));
}

function readEntry(text) {
  try {
    if (text.replaceAll("\\\\", "").includes("\\u0000"))
      throw new Malformed("an entry holds a NUL character");
    return readSigned(text, ENTRY, "entry");
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    // Format 1 is frozen. In any other, what looks wrong may be right for a later version.
    const isLater = ["v", "format"].some((name) => unsignedField(text, name) > 1n);
    if (isLater || error instanceof Unknown) throw notKnown(error.message);
    const seq = Number(unsignedField(text, "seq"));
    throw new Finding(
      "entries",
      "unreadable_entry",
      N_("An entry is signed, but is not written as a log's must be."),
      {},
      seq,
    );
  }
}

/**
 * Up to its end, each of a round's entries names the one before it, so none can be dropped,
 * repeated or moved.
 */
function roundOf(report, file, [created, start, ...rest]) {
  if (created.kind !== "log.created" || created.seq !== 0 || created.origin !== report.head.origin) {
    throw new Finding("entries", "bad_first_entry", NO_FIRST_ENTRY);
  }
  report.created = created;
  const refuse = (code, entry) => {
    throw new Finding("entries", code, OUT_OF_ORDER, {}, entry?.seq);
  };
  const ending = rest.findIndex(({ kind }) => kind === "round.settled" || kind === "round.voided");
  if (start?.kind !== "round.started" || start.round !== file.round || ending < 0) refuse("entry_missing");
  rest.forEach((entry, at) => {
    const before = rest[at - 1] ?? start;
    const fits =
      at > ending
        ? start.by_hand
        : entry.round === start.round && (at === ending || entry.kind === "round.decided");
    if (!fits || entry.seq <= before.seq) refuse("misplaced_entry", entry);
    if (at <= ending && entry.prev !== before.seq) refuse("broken_link", entry);
  });
  return { start, decisions: rest.slice(0, ending), end: rest[ending], sequels: rest.slice(ending + 1) };
}

async function rulesOf(file, start) {
  if (toHex(await sha256(utf8(file.rules))) !== start.rules) {
    throw new Finding(
      "rules",
      "rules_mismatch",
      N_("The rules in the file are not those that the round names."),
      {},
      start.seq,
    );
  }
  try {
    const rules = readSigned(file.rules, RULES, "rules");
    if (rules.semantics > 1) throw new Unknown(`the rules have semantics ${rules.semantics}`);
    checkTable(rules, GAMES[rules.game]);
    GAMES[rules.game].checkRules(rules);
    return rules;
  } catch (error) {
    if (!(error instanceof Malformed || error instanceof Unplayable)) throw error;
    if (start.v > 1 || error instanceof Unknown) throw notKnown(error.message);
    throw new Finding(
      "rules",
      "unplayable_rules",
      N_("The round names rules that cannot be played."),
      {},
      start.seq,
    );
  }
}
