"""xlsx, xls and ods files. `reader.py` starts `worker.py`, which reads one in a process of its own."""
