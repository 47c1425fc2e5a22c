# Three cards each against the dealer, then play or fold.
format: 1
name: three-card-poker
description: Three Card Poker, with Pair Plus and a six-card bonus
game: banked
currency: USD
seats: 7
ante: {min: 5, max: 500}
timeout: {seconds: 60}        # then the seat folds
max_payout: none              # the most that one seat's wagers win together

cards: {seat: 3, dealer: 3}
ranking: three_card           # three of a kind beats a straight, which beats a flush
dealer_qualifies: queen_high

wagers:
  ante:
    label: {en: Ante, de: Ante, es: Ante, uk: Анте}
    stake: 1                  # in Antes, placed before the deal
    win: 1 to 1
    no_game: 1 to 1           # if the dealer does not qualify
    bonus: three-card-ante-bonus    # paid on top, even if the Ante loses
  play:
    label: {en: Play, de: Play, es: Juego, uk: Гра}
    win: 1 to 1
    no_game: push

streets:
  - {board: 0, wager: play, raise: [1], otherwise: fold}

side_bets:
  pair_plus:
    label: Pair Plus
    stake: {min: 1, max: 100}
    cards: {seat: 3}
    on_fold: lost
    pays: pair-plus           # a shipped name, a file, or the table written in place
  six_card_bonus:
    label: {en: Six-card bonus, de: Sechs-Karten-Bonus, es: Bono de seis cartas, uk: Бонус шести карт}
    stake: {min: 1, max: 100}
    cards: {seat: 3, dealer: 3}
    ranking: five_card        # the best five of the six
    pays: six-card-bonus
