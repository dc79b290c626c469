"""Importing n-gram counts of any size, by way of the disk."""
