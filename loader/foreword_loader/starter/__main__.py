import sys
from pathlib import Path

from foreword.language import get_language
from foreword_loader.starter.making import make_starter

if __name__ == "__main__":
    make_starter(get_language(sys.argv[1]), Path(sys.argv[2]))
