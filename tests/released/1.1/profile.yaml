# A limit that is commented out is Housebook's own default, and no regulator's. Remove the # to set yours.
format: 1
name: gli-19
title: GLI-19 v3.0
description: >
  Its clauses come from one vendor's conformance table, so each is marked secondary: check them against
  the standard itself. The standard is written for online play.

checks:
  integrity:
    clause: GLI-19 v3.0, 2.8.2 and 4.14
    mark: secondary
    asks: >
      Each round is recorded with its time, player, wagers, choices, outcome and win, and can be recalled.
  live_log:
    clause: GLI-19 v3.0, 2.8.2
    mark: secondary
    asks: Each round is recorded with its time, player, wagers, choices, outcome and win.
    note: That a test log is no such record is Housebook's own rule.
  approved_rules:
    clause: GLI-19 v3.0, 2.9.5 and A.5.1
    mark: secondary
    asks: >
      Rule changes are recorded with time, user and reason, and the rules at the time of the bet govern
      it.
    note: Approval by a second person is Housebook's own rule.
    # hashes: [...]    # to allow only the rules that a lab has tested
  least_return:
    clause: GLI-19 v3.0, 4.7.1
    mark: secondary
    asks: A return of 75% or more.
    minimum: 75%
    # basis: wagered    # or ante
    # side_bets: warn    # or fail
  shuffle:
    clause: GLI-19 v3.0, 3.2.2
    mark: secondary
    asks: Final outcomes pass statistical tests at 99%, judged together.
    level: 99%
    # fail_one_in: 1000000
  return_monitor:
    clause: UK Gambling Commission, guide to live return monitoring
    mark: primary
    asks: >
      Actual against theoretical return, with a tolerance from volatility, also by stake, with alerts both
      ways.
    note: Borrowed as good practice, and not known to be a demand of GLI-19.
    # level: 99%
    # fail_one_in: 1000000
    # least_rounds: 1000
  jackpot:
    clause: GLI-19 v3.0, 2.9.4 and 4.13
    mark: secondary
    asks: No contribution to a jackpot is lost, and no payoff is rounded down unless the rest carries over.
  open_rounds:
    clause: GLI-19 v3.0, 4.16 and A.6.4
    mark: secondary
    asks: An interrupted round is restored and finished, or refunded and the regulator told.
    # warn_minutes: 30
    # fail_minutes: 1440
  voids:
    clause: GLI-19 v3.0, 2.8.3 and A.6.1
    mark: secondary
    asks: What was voided is recorded for each paytable.
    # warn_share: 1%
    # warn_count: 3
    # fail_share: 5%
    # fail_count: 10
  shift_restarts:
    clause: GLI-19 v3.0, 2.9.5
    mark: secondary
    asks: Significant events are recorded.
    # warn_per_day: 12
    # fail_per_day: 48
  releases:
    clause: GLI-19 v3.0, 2.3.2
    mark: secondary
    asks: Software is checked by digest.
    note: The log has each release's own account of its digest. The daily comparison is a manual check.
    # digests: [...]    # to allow only the code that a lab has tested
  sign_ins:
    clause: GLI-19 v3.0, 2.9.5
    mark: secondary
    asks: Significant events are recorded.
    note: That a lock-out or the reset of a second factor needs a look is Housebook's own rule.

manual:
  software_digest:
    title: Software and configuration
    clause: GLI-19 v3.0, 2.3.2
    mark: secondary
    asks: Software and configuration are checked by digest, daily and on demand.
    how: Take a digest each day, and compare it with that of the version that was approved.
  rng_review:
    title: The generator and the shuffle
    clause: GLI-19 v3.0, 3.2.3 and 3.3
    mark: secondary
    asks: An unbiased shuffle, from a cryptographic generator with fresh entropy at intervals.
    how: >
      Have a lab review the source and a dump of the generator's output. No log can prove that a shift's
      key was random.
  disabling_play:
    title: Disabling play
    clause: GLI-19 v3.0, 2.4.1, 4.15 and A.6.3
    mark: secondary
    asks: Play can be disabled, with the time and the reason recorded. A running round may finish.
    how: >
      Confirm that staff can suspend a table, and read the reasons in the events report.
  rules_shown:
    title: Caps explained to players
    clause: GLI-19 v3.0, 4.7.4
    mark: secondary
    asks: Any cap on winnings is explained in the rules.
    how: Compare what players are shown with the rules in force.
  simultaneous_wins:
    title: Simultaneous jackpot wins
    clause: GLI-19 v3.0, 2.9.4 and 4.13
    mark: secondary
    asks: Simultaneous wins are recorded in order, and paid in full or shared as disclosed.
    how: Confirm that players are told that hands which take the whole meter in one round share it equally.
  refunds_reported:
    title: Refunds reported
    clause: GLI-19 v3.0, 4.16 and A.6.4
    mark: secondary
    asks: The regulator is told of an interrupted round that was refunded.
    how: Confirm that each round in the voids report was reported.
