"""Finding a corpus's files, reading their messages in blocks, and choosing among those."""

from foreword.corpus.columns import Columns
from foreword.corpus.files import CorpusFile, find_files
from foreword.corpus.messages import read_messages
from foreword.corpus.selection import Selection

__all__ = ["Columns", "CorpusFile", "Selection", "find_files", "read_messages"]
