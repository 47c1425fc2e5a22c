"""What the office can do, each thing declared once for the command, the route and the console.

`base.py` says how to declare one. `local.py` runs it on a log that is opened here, `remote.py` sends it to a
service, and `server/commands.py` receives it there. Commands import this package, so nothing in it imports
the web framework.
"""
