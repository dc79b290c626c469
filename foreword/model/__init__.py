"""The table format, its stores, and the n-gram probabilities read from them."""
