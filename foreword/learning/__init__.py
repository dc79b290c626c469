"""Profiles: what is kept of a message, how it is stored, and what it says of the next word."""
