name: by-hand
extends: own-game.yaml
dealt: by_hand
