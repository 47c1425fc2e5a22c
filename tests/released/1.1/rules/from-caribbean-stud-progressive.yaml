name: ours
extends: caribbean-stud-progressive
