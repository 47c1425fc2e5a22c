# Hold'em against the dealer. A seat raises once, and the earlier it does, the more it may.
format: 1
name: ultimate-texas-holdem
description: Ultimate Texas Hold'em, with Trips
game: banked
currency: USD
seats: 6
ante: {min: 5, max: 100}
timeout: {seconds: 60}        # then the seat checks if it may, or else folds
max_payout: none              # the most that one seat's wagers win together

cards: {seat: 2, dealer: 2, board: 5}
dealer_qualifies: pair

wagers:
  ante:
    label: {en: Ante, de: Ante, es: Ante, uk: Анте}
    stake: 1                  # in Antes, placed before the deal
    win: 1 to 1
    no_game: push             # the other two are compared even if the dealer does not qualify
  blind:
    label: {en: Blind, de: Blind, es: Ciega, uk: Блайнд}
    stake: 1
    win: ultimate-blind       # a shipped name, a file, or the table written in place
  play:
    label: {en: Play, de: Play, es: Juego, uk: Гра}
    win: 1 to 1

streets:                      # a seat that has placed `play` skips the rest
  - {board: 0, wager: play, raise: [3, 4], otherwise: check}
  - {board: 3, wager: play, raise: [2], otherwise: check}
  - {board: 5, wager: play, raise: [1], otherwise: fold}

side_bets:
  trips:
    label: {en: Trips, uk: Трипс}
    stake: {min: 1, max: 100}
    cards: {seat: 2, board: 5}
    on_fold: stands
    pays: trips
