name: own-game
game: banked
ante: {min: 5, max: 200}
cards: {seat: 3, dealer: 3, board: 2}
dealer_qualifies: pair_of_fives
wagers:
  ante: {stake: 1, win: {straight: 1 to 1}, no_game: push, bonus: {straight_flush: 20, four_of_a_kind: 10}}
  sail: {label: {en: Sail, uk: Вітрило}, win: 1 to 1}
streets:
  - {board: 0, wager: sail, raise: [2], otherwise: check}
  - {board: 1, wager: sail, raise: [1], otherwise: fold}
