"""From a corpus or an existing model to pruned tables, and from there to Redis."""
