"""Language models and n-gram counts in the formats of other tools."""
