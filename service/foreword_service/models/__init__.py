"""The models that a worker serves, from files or from Redis."""
