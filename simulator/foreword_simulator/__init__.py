"""A simulated typist, and reports of what it saved and how long it waited."""
