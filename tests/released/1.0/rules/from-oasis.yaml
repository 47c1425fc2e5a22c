name: ours
extends: oasis
