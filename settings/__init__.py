"""Reading YAML files against a JSON Schema, with a line for each problem. Rules and profiles share it."""
