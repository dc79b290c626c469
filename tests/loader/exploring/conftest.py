import pytest

from foreword.corpus import find_files
from foreword_loader.exploring.survey import survey
from foreword_loader.settings import Settings


@pytest.fixture(scope="session")
def explore(tmp_path_factory):
    """Surveys some texts, each in a file of its own, with any of `Settings`' fields."""

    def from_texts(*texts, **chosen):
        folder = tmp_path_factory.mktemp("corpus")
        for number, text in enumerate(texts):
            (folder / f"{number:05}.txt").write_bytes(text.encode())
        return survey(find_files([str(folder)]), Settings(**chosen))

    return from_texts
