name: ours
extends: showdown-five
