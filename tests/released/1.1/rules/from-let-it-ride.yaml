name: ours
extends: let-it-ride
