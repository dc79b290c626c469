"""Who may call, which models they may use, and how much they may send."""
