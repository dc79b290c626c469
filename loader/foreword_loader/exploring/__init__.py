"""The corpus report: what a corpus holds, by the readers, text rules and counter of a build."""
