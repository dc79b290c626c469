"""Models and profiles in Redis, through redis-py. See docs/redis.md."""
