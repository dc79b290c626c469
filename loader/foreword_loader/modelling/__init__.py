"""From counts or given probabilities to pages that fit a budget."""
