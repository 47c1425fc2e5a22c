# Two cards and a board of three. Before each board card, raise or fold.
format: 1
name: mississippi-stud
description: Mississippi Stud, where sixes push and jacks win
game: banked
currency: USD
seats: 6
ante: {min: 5, max: 100}
timeout: {seconds: 60}        # then the seat folds
max_payout: none              # the most that one seat's wagers win together

cards: {seat: 2, board: 3}    # the dealer holds none

wagers:
  ante:
    label: {en: Ante, de: Ante, es: Ante, uk: Анте}
    stake: 1                  # in Antes, placed before the deal
    pays: mississippi-stud-pays     # a shipped name, a file, or the table written in place
  third_street:
    label: {en: Third street, de: Third Street, es: Tercera calle, uk: Третя вулиця}
    pays: mississippi-stud-pays
  fourth_street:
    label: {en: Fourth street, de: Fourth Street, es: Cuarta calle, uk: Четверта вулиця}
    pays: mississippi-stud-pays
  fifth_street:
    label: {en: Fifth street, de: Fifth Street, es: Quinta calle, uk: П’ята вулиця}
    pays: mississippi-stud-pays

streets:                      # `board` is how many of its cards are face up
  - {board: 0, wager: third_street, raise: [1, 2, 3], otherwise: fold}
  - {board: 1, wager: fourth_street, raise: [1, 2, 3], otherwise: fold}
  - {board: 2, wager: fifth_street, raise: [1, 2, 3], otherwise: fold}
