name: ours
extends: caribbean-joker
