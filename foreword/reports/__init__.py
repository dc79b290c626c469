"""What the simulator's report and the corpus report share."""
