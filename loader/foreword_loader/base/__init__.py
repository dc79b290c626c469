"""Laying a corpus's model over a base model, which knows the language at large."""
