# Two cards each and a flop, then call or fold. The turn and the river follow.
format: 1
name: casino-holdem
description: Casino Hold'em, with the AA bonus
game: banked
currency: USD
seats: 7
ante: {min: 5, max: 500}
timeout: {seconds: 60}        # then the seat folds
max_payout: none              # the most that one seat's wagers win together

cards: {seat: 2, dealer: 2, board: 5}
dealer_qualifies: pair_of_fours

wagers:
  ante:
    label: {en: Ante, de: Ante, es: Ante, uk: Анте}
    stake: 1                  # in Antes, placed before the deal
    win: casino-holdem-ante   # a shipped name, a file, or the table written in place
    no_game: casino-holdem-ante     # if the dealer does not qualify, whoever is higher
  call:
    label: {en: Call, de: Call, es: Igualar, uk: Кол}
    win: 1 to 1
    no_game: push

streets:                      # `board` is how many of its cards are face up
  - {board: 3, wager: call, raise: [2], otherwise: fold}

side_bets:
  aa_bonus:
    label: {en: AA bonus, de: AA-Bonus, es: Bono AA, uk: Бонус AA}
    stake: {min: 1, max: 100}
    cards: {seat: 2, board: 3}    # the flop only
    on_fold: lost
    pays: aa-bonus
