"""Speed, memory and quality. `python -m benchmarks --help` lists them."""
