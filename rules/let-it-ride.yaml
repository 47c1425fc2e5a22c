# Three equal wagers on one hand. Two of them can be taken back as the board is turned.
format: 1
name: let-it-ride
description: Let It Ride, for a pair of tens or better
game: banked
currency: USD
seats: 7
ante: {min: 5, max: 100}
timeout: {seconds: 60}        # then the seat withdraws
max_payout: none              # the most that one seat's wagers win together

cards: {seat: 3, board: 2}    # the dealer holds none

wagers:
  first:
    label: {en: First bet, de: Erster Einsatz, es: Primera apuesta, uk: Перша ставка}
    stake: 1                  # in Antes, placed before the deal
    pays: let-it-ride-pays    # a shipped name, a file, or the table written in place
  second:
    label: {en: Second bet, de: Zweiter Einsatz, es: Segunda apuesta, uk: Друга ставка}
    stake: 1
    pays: let-it-ride-pays
  third:
    label: {en: Third bet, de: Dritter Einsatz, es: Tercera apuesta, uk: Третя ставка}
    stake: 1
    pays: let-it-ride-pays

streets:                      # `board` is how many of its cards are face up
  - {board: 0, withdraw: first}
  - {board: 1, withdraw: second}
