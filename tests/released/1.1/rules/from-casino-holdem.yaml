name: ours
extends: casino-holdem
