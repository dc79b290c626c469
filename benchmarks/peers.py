"""KenLM and Presage, to measure beside."""

import ctypes
import ctypes.util
import shutil
import sys
import tarfile
import tempfile
from functools import cache
from itertools import takewhile
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.common import WORK, run
from foreword.corpus import Selection, find_files
from foreword.language import get_language
from foreword.text import START, get_tokeniser
from foreword_loader.counting.tokens import tokenise
from foreword_loader.texts import read_texts
from foreword_loader.workspace import Workspace


def kenlm(program):
    """`lmplz` or `query`, from PATH or else built from KenLM's source package."""
    built = WORK / "kenlm" / "bin" / program
    if not (shutil.which(program) or built.exists()):
        click.echo("Building KenLM, which needs CMake, a C++ compiler and Boost.", err=True)
        with tempfile.TemporaryDirectory() as folder:
            download = (
                "download",
                "--no-deps",
                "--no-binary",
                "kenlm",
                "kenlm==0.3.0",
                "-d",
                folder,
            )
            run(sys.executable, "-m", "pip", *download)
            with tarfile.open(next(Path(folder).glob("*.tar.gz"))) as archive:
                archive.extractall(folder, filter="data")
            shutil.rmtree(WORK / "kenlm", ignore_errors=True)
            run(
                "cmake",
                "-S",
                f"{folder}/kenlm-0.3.0",
                "-B",
                WORK / "kenlm",
                "-DCMAKE_BUILD_TYPE=Release",
                "-DCMAKE_CXX_FLAGS=-w",
            )
            run("cmake", "--build", WORK / "kenlm", "--parallel", "2", "--target", "lmplz", "query")
    return shutil.which(program) or built


def write_tokens(paths, out):
    """The tokens that a build counts, a sentence on each line."""
    workspace = Workspace(4 * 10**9, WORK)
    texts = read_texts(find_files(list(map(str, paths))), 16 * 10**6, Selection())
    with workspace.scratch() as scratch, out.open("wb") as file:
        corpus = tokenise(texts, get_tokeniser(get_language("en")), workspace, scratch)
        # lmplz refuses <unk>, which stands here for the few words that are too long.
        tokens = corpus.pieces["token"].replace({START: "\n", "<unk>": "<long>"})
        for block in corpus.blocks:
            text = tokens.gather(corpus.stream(block, np.arange(len(tokens)))).str.join(" ")
            lines = text.str.split("\n").explode(empty_as_null=False).str.strip_chars(" ")
            file.write((lines.filter(lines != "") + "\n").str.join().cast(pl.Binary).item())


class Presage:
    """Its C library, with its stock English model."""

    def __init__(self):
        name = ctypes.util.find_library("presage")
        if not name:
            raise click.ClickException("Presage is missing: apt-get install presage libpresage-dev")
        self._library = ctypes.CDLL(name)
        self._text = ctypes.create_string_buffer(b"")
        nothing = ctypes.create_string_buffer(b"")
        stream = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
        self._past = stream(lambda _: ctypes.addressof(self._text))
        self._future = stream(lambda _: ctypes.addressof(nothing))
        self._handle = ctypes.c_void_p()
        self._check(
            self._library.presage_new(
                self._past, None, self._future, None, ctypes.byref(self._handle)
            )
        )
        self._count = None
        self._set("Presage.ContextTracker.ONLINE_LEARNING", "no")

    def predict(self, text, count=3):
        if count != self._count:
            self._count = count
            self._set("Presage.Selector.SUGGESTIONS", count)
        self._text = ctypes.create_string_buffer(text.encode())
        words = ctypes.POINTER(ctypes.c_char_p)()
        self._check(self._library.presage_predict(self._handle, ctypes.byref(words)))
        found = [word.decode(errors="replace") for word in takewhile(bool, words)]
        self._library.presage_free_string_array(words)
        return found

    def _set(self, name, value):
        self._check(
            self._library.presage_config_set(self._handle, name.encode(), str(value).encode())
        )

    @staticmethod
    def _check(code):
        if code:
            raise RuntimeError(f"Presage failed with code {code}")


_presage = cache(Presage)


def presage(text, count):
    """For `foreword simulate --predictor benchmarks.peers:presage`."""
    return _presage().predict(text, count)
