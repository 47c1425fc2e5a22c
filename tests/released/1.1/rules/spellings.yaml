name: spellings
game: caribbean
currency: JPY
ante: {<<: {min: 500, max: 50000}, max: 10000}
paytable:
  name: as-typed
  odds: stake_first
  pays: {Royal Flush: 1:100, Straight Flush: 1:50, Four of Kind: 1:20, Full House: 1:7, Flush: 1:5,
         Straight: 1:4, Three of a Kind: 1:3, Two Pair: 2:5, Pair: 1:1, Ace & King: 1:1}
