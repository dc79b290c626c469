"""Finding a corpus's files, reading their lines in blocks, and choosing among the lines."""

from foreword_loader.corpus.lines import read_lines
from foreword_loader.corpus.selection import Selection
from foreword_loader.corpus.sources import Source, find_sources

__all__ = ["Selection", "Source", "find_sources", "read_lines"]
