"""A package, so that benchmarks find `tests.servers`: spylls installs a `tests` of its own."""
