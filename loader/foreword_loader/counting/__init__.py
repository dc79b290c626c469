"""From text to n-gram counts, in bounded memory: tokens, then partitions, then counts."""
