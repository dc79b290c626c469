"""From a request to its reply, with no I/O. `keystroke.py` is the path; the rest are its steps."""
