# A limit that is commented out is Housebook's own default, and no regulator's. Remove the # to set yours.
format: 1
name: pennsylvania
title: Pennsylvania, 58 Pa. Code
description: >
  It covers sections 810a.5, 811a.7 and 811a.9, names the rules on progressives, and is not the whole of the
  code. The other checks are borrowed, and say so.

checks:
  integrity:
    clause: 58 Pa. Code 811a.7
    mark: primary
    asks: Enough is recorded to recreate play.
  live_log:
    clause: 58 Pa. Code 811a.7
    mark: primary
    asks: Enough is recorded to recreate play.
    note: That a test log is no such record is Housebook's own rule.
  approved_rules:
    clause: GLI-19 v3.0, 2.9.5 and A.5.1
    mark: secondary
    asks: >
      Rule changes are recorded with time, user and reason, and the rules at the time of the bet govern
      it.
    note: >
      Borrowed as good practice, and not known to be a demand in Pennsylvania. Approval by a second person
      is Housebook's own rule.
    # hashes: [...]    # to allow only the rules that a lab has tested
  least_return:
    clause: GLI-19 v3.0, 4.7.1
    mark: secondary
    asks: A return of 75% or more.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.
    # minimum: ...    # from your licence. Without it, a person judges the returns
    # basis: wagered    # or ante
    # side_bets: warn    # or fail
  shuffle:
    clause: 58 Pa. Code 810a.5
    mark: primary
    asks: The random number generator passes statistical tests at 95%.
    level: 95%
    # fail_one_in: 1000000
  return_monitor:
    clause: UK Gambling Commission, guide to live return monitoring
    mark: primary
    asks: >
      Actual against theoretical return, with a tolerance from volatility, also by stake, with alerts both
      ways.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.
    # level: 99%
    # fail_one_in: 1000000
    # least_rounds: 1000
  jackpot:
    clause: GLI-19 v3.0, 2.9.4 and 4.13
    mark: secondary
    asks: No contribution to a jackpot is lost, and no payoff is rounded down unless the rest carries over.
    note: >
      Borrowed as good practice. Pennsylvania has its own rules on progressives, in 58 Pa. Code chapter 819a
      and section 605a.7, and a pass here does not show that they are met.
  open_rounds:
    clause: GLI-19 v3.0, 4.16 and A.6.4
    mark: secondary
    asks: An interrupted round is restored and finished, or refunded and the regulator told.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.
    # warn_minutes: 30
    # fail_minutes: 1440
  voids:
    clause: GLI-19 v3.0, 2.8.3 and A.6.1
    mark: secondary
    asks: What was voided is recorded for each paytable.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.
    # warn_share: 1%
    # warn_count: 3
    # fail_share: 5%
    # fail_count: 10
  shift_restarts:
    clause: GLI-19 v3.0, 2.9.5
    mark: secondary
    asks: Significant events are recorded.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.
    # warn_per_day: 12
    # fail_per_day: 48
  releases:
    clause: GLI-19 v3.0, 2.3.2
    mark: secondary
    asks: Software is checked by digest.
    note: Borrowed as good practice. The log has each release's own account of its digest.
    # digests: [...]    # to allow only the code that a lab has tested
  sign_ins:
    clause: GLI-19 v3.0, 2.9.5
    mark: secondary
    asks: Significant events are recorded.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.

manual:
  retention:
    title: Ten years of records
    clause: 58 Pa. Code 811a.7
    mark: primary
    asks: Play can be recreated for ten years, and the regulator can query and export the records.
    how: >
      Confirm that every log of the last ten years is kept, with its verifier key, and still passes
      verification.
  interactive_progressives:
    title: Progressives in interactive games
    clause: 58 Pa. Code chapter 819a (55 Pa.B. 261)
    mark: primary
    asks: Progressive wagers in interactive games meet the chapter's standards.
    how: If a jackpot is offered online, compare its rules and the jackpot report with the chapter.
    note: Only the notice that adds the chapter was read, and not its sections, so no check here follows them.
  table_progressives:
    title: Progressives at tables
    clause: 58 Pa. Code 605a.7(a)
    mark: primary
    asks: >
      A progressive at a live or electronic table has a meter that players can see, meters of the awards
      paid, and a guard against unauthorised changes to them.
    how: If a jackpot is offered on the floor, inspect those meters, and compare them with the jackpot report.
  report_form:
    title: The form of reports
    clause: 58 Pa. Code 811a.9
    mark: secondary
    asks: Reports show title, operator, version, period, time made, filters, page x of y and totals.
    how: Print each report, and confirm that the regulator accepts their form.
  software_digest:
    title: Software and configuration
    clause: GLI-19 v3.0, 2.3.2
    mark: secondary
    asks: Software and configuration are checked by digest, daily and on demand.
    how: Take a digest each day, and compare it with that of the version that was approved.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.
  rng_review:
    title: The generator and the shuffle
    clause: GLI-19 v3.0, 3.2.3 and 3.3
    mark: secondary
    asks: An unbiased shuffle, from a cryptographic generator with fresh entropy at intervals.
    how: >
      Have a lab review the source and a dump of the generator's output. No log can prove that a shift's
      key was random.
    note: Borrowed as good practice, and not known to be a demand in Pennsylvania.
