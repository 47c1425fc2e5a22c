name: ours
extends: mississippi-stud
