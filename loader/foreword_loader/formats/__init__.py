"""Language models and n-gram counts in the formats of other tools."""

from foreword_loader.formats.detect import open_model
from foreword_loader.formats.ngrams import Ngrams, NgramTables

__all__ = ["NgramTables", "Ngrams", "open_model"]
