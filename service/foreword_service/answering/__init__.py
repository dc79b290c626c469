"""From a keystroke's request to its reply."""
