
name: no-decisions
extends: let-it-ride
streets: []
