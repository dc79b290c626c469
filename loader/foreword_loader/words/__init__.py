"""Choosing a vocabulary, and what is known of each word: its case and whether it is misspelt."""
