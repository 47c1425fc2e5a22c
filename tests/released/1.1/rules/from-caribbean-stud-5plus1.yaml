name: ours
extends: caribbean-stud-5plus1
