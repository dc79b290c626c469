"""Starting, supervising and stopping the workers."""
