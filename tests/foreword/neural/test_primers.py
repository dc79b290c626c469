import pytest

from foreword.errors import ForewordError
from foreword.neural.primers import default_primer, read_primer_file

TEXT = "Où es-tu ?\nJ'arrive dans dix minutes, à très bientôt.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("saved", [TEXT, TEXT.replace("\n", " \r\n"), f"\n{TEXT}\n", TEXT.strip()])
def test_a_file_gives_one_primer_however_it_was_saved(tmp_path, saved, encoding):
    (tmp_path / "primer.txt").write_bytes(saved.encode(encoding))
    assert read_primer_file(tmp_path / "primer.txt") == TEXT


@pytest.mark.parametrize(("text", "cause"), [(" \n", "is empty"), (TEXT * 1000, "too long")])
def test_a_useless_file_is_refused(tmp_path, text, cause):
    (tmp_path / "primer.txt").write_text(text, "utf-8")
    with pytest.raises(ForewordError, match=cause):
        read_primer_file(tmp_path / "primer.txt")


def test_only_english_has_default_messages():
    assert len(default_primer("en").splitlines()) > 10
    assert not default_primer("de").strip()
