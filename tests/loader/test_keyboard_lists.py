import re

import pytest
from click.testing import CliRunner

from foreword import Predictor
from foreword.errors import ForewordError
from foreword.model.file import ModelFile
from foreword_cli.commands.export import command as export
from foreword_loader.formats.word_lists import read_vocabulary
from foreword_loader.importing import import_model
from foreword_loader.settings import Settings
from tests.corpora import Tables

COMBINED = """\
# A comment
dictionary=main:en,locale=en,description=Test,date=1,version=18
 word=good,f=200,flags=,originalFreq=200
  bigram=morning,f=250
  bigram=darn,f=252
 word=morning,f=180
 word=Monday,f=195
 word=im,f=100,not_a_word=true
  shortcut=I'm,f=whitelist
 word=darn,f=0
 word=heck,f=220,possibly_offensive=true
"""
# "you" follows one word and "today" several, so Kneser-Ney's unigrams rank them the other way.
LINES = ["thank you"] * 60 + [f"{word} today" for word in ("not", "in London", "fuck", "maybe")] * 3


@pytest.fixture
def imported(tmp_path):
    def model(text):
        (tmp_path / "list").write_text(text)
        import_model([str(tmp_path / "list")], tmp_path / "list.fwd", Settings())
        return tmp_path / "list.fwd"

    return model


@pytest.fixture
def exported(build_model, tmp_path):
    def text(name):
        result = CliRunner().invoke(
            export, [str(build_model(LINES, order=2)), "--out", str(tmp_path / name)]
        )
        assert result.exit_code == 0, result.output
        return (tmp_path / name).read_text()

    return text


def suggested(model, text):
    return [suggestion.text for suggestion in Predictor(ModelFile(model)).suggest(text)]


def test_a_combined_list_keeps_its_scale_its_bigrams_and_its_bans(imported):
    model = imported(COMBINED)
    alone, after_good = Tables(model).after(()), Tables(model).after(("good",))
    assert alone["good"] / alone["morning"] == pytest.approx(1.15**20, rel=2e-3)
    assert after_good["morning"] == pytest.approx(1.15**-5, rel=2e-3)
    assert sum(after_good.values()) == pytest.approx(1, abs=2e-3)
    assert not {"im", "darn", "heck"} & set(alone)
    assert suggested(model, "on mo") == ["Monday", "morning"]


def test_bigrams_may_be_numbered_by_rank(imported):
    rare = " word=the,f=240\n word=good,f=150\n  bigram=luck,f=2\n  bigram=night,f=1\n"
    model = imported(f"dictionary=main:en\n{rare} word=luck,f=110\n word=night,f=100\n")
    after = Tables(model).after(("good",))
    assert after["night"] > after["luck"] > 0.01


def test_a_frequency_out_of_range_is_named(imported):
    with pytest.raises(ForewordError, match="line 6: give it an f from 0 to 255"):
        imported(COMBINED.replace("f=180", "f=1800"))


def test_keyman_is_given_counts_of_running_text_and_no_offensive_word(exported, imported):
    text = exported("words.tsv")
    counts = {word: int(count) for word, count in re.findall(r"(?m)^(\w+)\t(\d+)$", text)}
    assert set(counts) == {"thank", "you", "today", "not", "in", "London", "maybe"}
    assert counts["you"] > 2 * counts["today"]
    assert suggested(imported(text), "see t") == ["thank", "today"]


def test_android_is_given_bigrams_and_told_what_is_offensive(exported, imported):
    text = exported("words.combined")
    assert text.startswith("dictionary=main:en,locale=en,")
    assert re.search(r" word=thank,f=\d+\n  bigram=you,f=25\d\n", text)
    assert " word=fuck,f=0,possibly_offensive=true\n" in text
    assert "=<" not in text
    assert suggested(imported(text), "in ")[0] == "London"


@pytest.mark.parametrize(
    "text",
    [
        "# Our words\ngood\nmorning # as a noun\n  # and\nMonday\n",
        "good\t12\tan adjective\nmorning\t\ta noun\nMonday\n",
        "word,count\ngood,3\nmorning,2\nMonday,1\n",
        COMBINED,
    ],
)
def test_a_vocabulary_has_no_words_from_comments(tmp_path, text):
    (tmp_path / "words").write_text(text)
    listed = " ".join(read_vocabulary(tmp_path / "words"))
    assert re.findall("[A-Za-z]+", listed) == ["good", "morning", "Monday"]
