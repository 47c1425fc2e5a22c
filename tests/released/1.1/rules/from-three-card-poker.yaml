name: ours
extends: three-card-poker
