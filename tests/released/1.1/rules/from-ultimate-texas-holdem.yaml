name: ours
extends: ultimate-texas-holdem
