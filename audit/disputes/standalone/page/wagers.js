// What one wager is paid. Every amount is a BigInt of the currency's smallest unit.
"use strict";

const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0n);
const greatest = (amounts) => amounts.reduce((most, amount) => (amount > most ? amount : most));
const isOdds = (pay) => typeof pay !== "string";
const gcd = (one, other) => (other ? gcd(other, one % other) : one);

/** The quotient rounded down, and the rest. BigInt's own division rounds towards zero. */
function divide(amount, by) {
  const rest = ((amount % by) + by) % by;
  return [(amount - rest) / by, rest];
}

/** `net` is the player's gain: minus the stake if it was lost, and 0 if it was returned. */
function wager(name, stake, net, more = {}) {
  return { name, stake, net, odds: null, withheld: 0n, dropped: null, category: null, envy: 0n, ...more };
}

/** A stake settled at one pay: odds, `push` or `lost`. A win is rounded down. */
function paid(name, stake, pay, category = null) {
  if (!isOdds(pay)) return wager(name, stake, pay === "lost" ? -stake : 0n, { category });
  const [won, rest] = divide(stake * pay[0], pay[1]);
  const common = gcd(rest, pay[1]);
  return wager(name, stake, won, {
    odds: pay,
    dropped: rest ? [rest / common, pay[1] / common] : null,
    category,
  });
}

/** A paytable's lines, highest first. */
function fromTheTop(lines, ranking) {
  const least = LEAST_HANDS[ranking];
  return [...(lines ?? [])].sort(([one], [other]) => least.get(other) - least.get(one));
}

/** The pay of the highest line that a hand reaches, or null. */
function payFor(lines, ranking, strength) {
  return fromTheTop(lines, ranking).find(([hand]) => LEAST_HANDS[ranking].get(hand) <= strength)?.[1] ?? null;
}

/** What the wins exceed the cap by comes off the largest first, and of equal ones, the earlier. */
function capped(wagers, cap) {
  const wins = wagers.filter(({ net }) => net > 0n).sort((one, other) => Number(other.net - one.net));
  let excess = cap === null ? 0n : sum(wins.map(({ net }) => net)) - cap;
  for (const win of wins) {
    if (excess <= 0n) break;
    win.withheld = excess < win.net ? excess : win.net;
    win.net -= win.withheld;
    excess -= win.withheld;
  }
  return wagers;
}

function seatResult(hand, outcome, wagers, shown) {
  return { hand, outcome, net: sum(wagers.map(({ net }) => net)), wagers, shown };
}

const outcomeOf = (lead) => (lead > 0 ? "win" : lead < 0 ? "lose" : "push");
