"""Models in Redis: the key layout, the connections and the store. See docs/redis.md.

Tables travel over hiredis and plain sockets. Importing redis-py takes much of the time that a whole
load does, and one of its pipelined commands costs much of what a whole keystroke may.
"""
