import pytest

from foreword.errors import ForewordError
from foreword_service.lists import read_shorthand, read_tokens, read_words


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "list.txt").write_bytes(text.encode(encoding))
        return [tmp_path / "list.txt"]

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_words_are_read_as_editors_and_spreadsheets_save_them(saved, encoding):
    text = '# Ours\r\ncafé \r\n\r\n"don’t",,\r\n,,\r\n\tplum'
    assert read_words(saved(text, encoding)) == ["café", "don’t", "plum"]


@pytest.mark.parametrize(
    "line",
    [
        "omw on my way",
        "omw,on my way",
        "omw = on my way",
        "omw=on my way",
        "Meaning,Added,Abbreviation\non my way,2024,omw",
        'omw = "on my way"',
        "omw -> on my way",
        "omw => on my way",
        "omw → on my way",
        "omw: on my way",
        "omw - on my way",
        "omw , on my  way",
        "omw\ton my way",
        "omw;on my way;",
        '"omw","on my way"',
        "omw\u00a0on my way",
        "Short form,Full form\nomw,on my way",
    ],
)
def test_shorthand_takes_any_usual_separator(saved, line):
    assert read_shorthand(saved(line)) == {"omw": "on my way"}


@pytest.mark.parametrize(
    "line", ['ty,"thanks, you"', "ty\tthanks, you", "ty thanks, you", "ty = thanks, you"]
)
def test_a_full_form_may_hold_a_comma(saved, line):
    assert read_shorthand(saved(line)) == {"ty": "thanks, you"}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_words, "plum\napple, pear", "line 2"),
        (read_words, "plum pudding", "line 1"),
        (read_shorthand, "u you\n\nomw", "line 3"),
        (read_shorthand, "ty,thanks,you", "line 1"),
        (read_shorthand, "Our shorthand\n\nu,you", "line 1: put # before a title"),
        (read_words, "plum\x1b[0m", "control characters"),
        (read_tokens, "# None yet\n", "no token"),
    ],
)
def test_an_ambiguous_line_is_named(saved, read, text, message):
    with pytest.raises(ForewordError, match=message):
        read(saved(text))


def test_a_full_form_may_start_with_a_sign(saved):
    table = read_shorthand(saved("smile =)\nsum,a = b\neq ="))
    assert table == {"smile": "=)", "sum": "a = b", "eq": "="}
