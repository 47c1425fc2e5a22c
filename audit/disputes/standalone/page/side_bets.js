// Side bets and the progressive jackpot. They count the cards first dealt, so an exchange plays no part.
"use strict";

const MILLION = 1000000n;
const NO_CARDS = { seat: 0, dealer: 0, board: 0, upcard: 0 };

/** What the two bets of Caribbean poker count when their terms name no cards. */
const USUAL_CARDS = new Map([
  ["five_plus_one", { ...NO_CARDS, seat: 5, upcard: 1 }],
  ["jackpot", { ...NO_CARDS, seat: 5 }],
]);

/** By name, in the order in which a seat's wagers are recorded. */
function offersOf(rules) {
  const { five_plus_one, others = [], jackpot } = rules.side_bets ?? {};
  const all = [["five_plus_one", five_plus_one], ...others, ["jackpot", jackpot]];
  const offer = (name, terms) => ({
    terms,
    counts: terms.cards ?? USUAL_CARDS.get(name) ?? NO_CARDS,
    limits: terms === jackpot ? { min: terms.stake, max: terms.stake } : terms.stake,
  });
  return new Map(all.filter(([, terms]) => terms).map(([name, terms]) => [name, offer(name, terms)]));
}

function countedCards(deal, counts, seat) {
  return [
    ...firstDealt(deal, seat).slice(0, counts.seat),
    ...firstDealt(deal, DEALER).slice(0, counts.dealer),
    ...firstDealt(deal, BOARD).slice(0, counts.board),
    ...(counts.upcard ? firstDealt(deal, DEALER).slice(-1) : []),
  ];
}

/** Each seat's side wagers, and what they did to the meter. `boardUp` cards of the board were face up. */
function settleSideBets({ rules, stakes, moves, deal, meter, isVoid }, boardUp = 0) {
  const wagers = stakes.map(() => []);
  const jackpotHands = new Map();
  for (const [name, { terms, counts }] of offersOf(rules)) {
    // A void judges no bet on cards that were still face down.
    const isJudged = !isVoid || (!counts.dealer && counts.board <= boardUp);
    for (const seat of seatsOf(stakes)) {
      const stake = stakes[seat - 1].side_bets.get(name);
      if (stake === undefined) continue;
      const strength = () =>
        strengthIn(terms.ranking, countedCards(deal, counts, seat), rules.deck.wild_ranks);
      const lost = isVoid ? "push" : "lost";
      if (name === "jackpot") {
        jackpotHands.set(seat, isJudged ? categoryOf(strength()) : null);
      } else if (!isJudged || (terms.on_fold === "lost" && moveOf(moves, seat, "fold"))) {
        wagers[seat - 1].push(paid(name, stake, lost));
      } else {
        const pay = payFor(terms.pays, terms.ranking, strength()) ?? "lost";
        wagers[seat - 1].push(paid(name, stake, pay === "lost" ? lost : pay, categoryOf(strength())));
      }
    }
  }
  if (!jackpotHands.size) return { wagers, meter: null };
  const jackpot = settleJackpot(rules.side_bets.jackpot, meter, jackpotHands, isVoid);
  for (const [seat, made] of jackpot.wagers) wagers[seat - 1].push(made);
  return { wagers, meter: jackpot.move };
}

/** `hands` has the category of each seat that made the bet. `meter` is null until it has a balance. */
function settleJackpot(terms, meter, hands, isVoid) {
  // First, what goes on the meter: the house's seed if it is new, and a share of each stake.
  const before = meter ?? { amount: 0n, millionths: 0n, reserve: 0n, reserve_millionths: 0n };
  const spent = isVoid ? 0n : terms.stake;
  const staked = BigInt(hands.size) * spent;
  const [contributions, millionths] = divide(
    before.millionths + staked * terms.contribution_millionths,
    MILLION,
  );
  const [reserved, reserveRest] = divide(
    before.reserve_millionths + staked * terms.reserve_millionths,
    MILLION,
  );
  let house = meter ? 0n : terms.reset;
  let amount = before.amount + house + contributions;
  let released = 0n;

  // Then the prizes, each from what is left: lower hands first, and those that take it all last.
  const order = (seat) => RANKINGS[terms.ranking].indexOf(hands.get(seat));
  const prizeOf = (seat) => terms.prizes.get(hands.get(seat));
  const winners = [...hands.keys()].filter(prizeOf).sort((one, other) => order(one) - order(other));
  const takeAll = winners.filter((seat) => prizeOf(seat).share_millionths === MILLION);
  const prizes = new Map();
  for (const seat of winners.filter((winner) => !takeAll.includes(winner))) {
    const prize = prizeOf(seat).amount || divide(amount * prizeOf(seat).share_millionths, MILLION)[0];
    const shortfall = greatest([0n, prize - amount]); // a fixed prize is paid in full, whatever the meter
    prizes.set(seat, prize);
    house += shortfall;
    amount += shortfall - prize;
  }
  if (takeAll.length) {
    const [share, undivided] = divide(amount, BigInt(takeAll.length));
    for (const seat of takeAll) prizes.set(seat, share);
    released = before.reserve + reserved;
    house += terms.reset;
    amount = undivided + terms.reset + released;
  }

  // Last, the envy, which the house pays and the meter never sees.
  // A void pays it only for a hand that it pays.
  const envied = isVoid ? winners : [...hands.keys()];
  const wagers = new Map();
  for (const [seat, category] of hands) {
    const envy = sum(
      envied.filter((other) => other !== seat).map((other) => terms.envy.get(hands.get(other)) ?? 0n),
    );
    wagers.set(
      seat,
      wager("jackpot", terms.stake, (prizes.get(seat) ?? 0n) + envy - spent, { category, envy }),
    );
  }
  const after = {
    amount,
    millionths,
    reserve: before.reserve + reserved - released,
    reserve_millionths: reserveRest,
  };
  const books = {
    before,
    contributions,
    house,
    prizes: sum([...prizes.values()]),
    after,
    reserved,
    released,
  };
  return { wagers, move: { name: terms.meter, new: !meter, ...books } };
}
