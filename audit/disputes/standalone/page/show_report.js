// A report in plain words: the verdict first, then the round, then what is proved and what is not.
"use strict";

/** Each step's name, and what it proves if it passes. */
const STEP_WORDS = {
  signature: [N_("Signature"), N_("The log's signature is valid.")],
  witnesses: [N_("Witnesses"), N_("Enough witnesses have signed the same log.")],
  entries: [N_("The record"), N_("The whole round is in the signed log, unchanged.")],
  rules: [N_("The rules"), N_("The rules are those that the round names.")],
  play: [N_("Stakes and decisions"), N_("The rules allowed every stake and decision.")],
  cards: [N_("The cards"), N_("The shuffle was fixed when the round started, and gives these cards.")],
  ranking: [N_("The hands"), N_("Every hand is ranked correctly.")],
  payout: [N_("The payout"), N_("Every payout is what the rules give.")],
};
const STEP_WORDS_BY_HAND = {
  ...STEP_WORDS,
  play: [STEP_WORDS.play[0], N_("The rules offer every bet and decision.")],
  cards: [STEP_WORDS.cards[0], N_("The deck can hold the recorded cards.")],
  payout: [STEP_WORDS.payout[0], N_("What is recorded as due is what the rules give for these cards.")],
  shuffle: [N_("The shuffle")],
};
const STATES = {
  proved: ["✓", N_("Proved")],
  failed: ["✕", N_("Failed")],
  unchecked: ["–", N_("Not checked")],
  unprovable: ["?", N_("Cannot be proved")],
};

function showReport(report) {
  return [
    showVerdict(report),
    canShowRound(report) && showRound(report),
    (report.head || report.findings.length > 0) && section(_("What was checked"), showSteps(report)),
    canShowRound(report) && section(_("What this file cannot prove"), list("ul.unproved", unproved(report))),
    canShowRound(report) && showRules(report.rules),
    report.head && showDetails(report),
  ];
}

function showVerdict(report) {
  const { verdict, findings, obstacle, anchored, created, standing } = report;
  const isMispaid = standing && (!same(standing.due, standing.paid) || standing.isPrizeRefused);
  const heading = anchored
    ? _("This round checks out")
    : _("This round adds up, but who signed it is not proved");
  const paragraph = (text) => text && element("p", text);
  const ownKey = _(
    "The key came from the file itself, so this does not show that the casino signed it. Anyone can sign a made-up round with a key of their own.",
  );
  const debts =
    canShowRound(report) &&
    seatsOf(report.round.stakes).map((seat) => {
      const owed = owedTo(report, seat);
      return (
        owed !== 0n &&
        element("p.note.difference", `${_("Seat {seat}", { seat })}: ${owedWords(report.rules, owed)}`)
      );
    });
  const parts = {
    passed: () => [
      element(
        "h2",
        isMispaid ? _("The record adds up, but shows a seat that was not paid what the rules give") : heading,
      ),
      paragraph(
        standing
          ? _(
              "This round was dealt by hand. The payout that is due for the recorded cards is proved. The shuffle is not.",
            )
          : _("The cards and the recorded payouts follow the rules in the file."),
      ),
      paragraph(report.round.isVoid && _("The round was voided.")),
      debts,
      paragraph(anchored ? _("It is signed with the key that this page was given.") : ownKey),
      paragraph(
        _(
          "Now compare the cards, stakes and decisions below with what you remember, and read what this file cannot prove.",
        ),
      ),
    ],
    failed: () => [
      element("h2", _("This file does not pass")),
      list("ul", findingWords(findings)),
      debts,
      paragraph(report.head && !anchored && ownKey),
      paragraph(
        _(
          "Keep the file as it is. Ask the casino to explain, and if it cannot, send the file to its regulator.",
        ),
      ),
    ],
    cannot: () => [
      element("h2", _("Cannot check this file")),
      paragraph(_(obstacle.message)),
      obstacle.detail && Object.assign(element("p.detail", printable(obstacle.detail)), { lang: "en" }),
    ],
  }[verdict]();
  const isTest =
    created?.mode === "test" && element("p.test", _("TEST LOG: this round was not played for real money."));
  const box = element(
    `section.verdict.${verdict === "passed" && (!anchored || isMispaid) ? "wary" : verdict}`,
    parts,
    isTest,
  );
  box.dataset.verdict = verdict;
  return box;
}

function stateOf(report, step) {
  if (step === "shuffle") return "unprovable";
  if (report.findings.some((finding) => finding.step === step)) return "failed";
  // A ranking or a payout that was worked out from doubtful cards or decisions proves nothing.
  const isDoubtful = ["ranking", "payout"].includes(step) && !canShowRound(report);
  return report.checked.has(step) && !isDoubtful ? "proved" : "unchecked";
}

function showSteps(report) {
  const steps = report.rules?.dealt ? STEP_WORDS_BY_HAND : STEP_WORDS;
  const items = Object.entries(steps).map(([step, [name, claim]]) => {
    const state = stateOf(report, step);
    const [sign, word] = STATES[state];
    const mark = element("span.mark", sign);
    mark.setAttribute("aria-hidden", "true");
    const said =
      state === "proved" ? [_(claim)] : findingWords(report.findings.filter((found) => found.step === step));
    if (step === "witnesses")
      said.push(_("Witnesses are others who sign the log too, so that it cannot be rewritten unnoticed."));
    const item = element(
      `li.${state}`,
      mark,
      element("div", element("strong", `${_(name)}: ${_(word)}`), element("div", said.join(" "))),
    );
    item.dataset.step = step;
    return item;
  });
  return element("ul.steps", items);
}

const findingWords = (findings) => [...new Set(findings.map(({ message, values }) => _(message, values)))];

function unproved(report) {
  const { anchored, standing, result, rules, round, start } = report;
  const { meter } = result;
  const amount = meter && money(rules, meter.new ? rules.side_bets.jackpot.reset : meter.before.amount);
  return [
    !anchored &&
      _("That the key is the casino's. Ask its regulator for the key, and paste it at the top of this page."),
    stateOf(report, "witnesses") !== "proved" &&
      _("That the casino keeps only one version of its log. Only enough witnesses can show that."),
    _("That these rules were approved, and were the ones shown at the table."),
    round.isVoid && _("That the casino had good cause to void the round."),
    amount &&
      _(
        "That the jackpot meter really stood at {amount}. That is the casino's word, and any prize is worked out from it.",
        { amount },
      ),
    standing &&
      _(
        "That the cards were shuffled fairly, or are those that were on the table. They are the casino's word.",
      ),
    standing && _("That this table really deals by hand. If you saw no physical cards, tell the regulator."),
    standing && _("That the file holds every later payment and correction."),
    !standing && [
      _(
        "That the casino did not pick this shuffle from among many. An auditor can check that in the whole log.",
      ),
      start.client_seed &&
        ` ${_(
          "It could not have, if the client seed is one that you chose after it showed you the commitment that is under Technical details.",
        )}`,
    ],
    _("That the stakes, decisions and times are what really happened. Compare them with what you remember."),
    _("That the money reached the player, or that no later adjustment changed it."),
  ];
}

function showDetails({ key, head, start, cosigners, findings }) {
  const code = (text) => element("code", printable(text));
  return folded(
    _("Technical details"),
    facts([
      [_("Log"), code(head.origin)],
      [_("Key fingerprint"), code(key.fingerprint)],
      start && [_("Time"), code(timeInUtc(dealtAt(start)))],
      start && [_("Rules hash"), code(start.rules)],
      start?.commitment && [_("Commitment"), code(start.commitment)],
      ...[...cosigners.values()].map(({ name, time }) => [
        _("Witness"),
        code(`${name}, ${timeInUtc(1000 * time)}`),
      ]),
      ...findings.map(({ code: name, seq }) => [
        _("Failed"),
        code(seq === null ? name : `${name}, seq ${seq}`),
      ]),
    ]),
  );
}
