name: ours
extends: caribbean-exchange
