name: ours
extends: caribbean-stud
