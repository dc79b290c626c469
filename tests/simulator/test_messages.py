import pytest

from foreword.errors import ForewordError
from foreword_simulator.messages import read_histories, read_messages


def saved(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "messages.txt").write_bytes(text.encode(encoding))
    return [path]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_how_a_file_was_saved_does_not_change_its_messages(tmp_path, encoding):
    files = saved(tmp_path, " cafe\u0301 \r\n\r\nsee \xa0you\0", encoding)
    assert read_messages(files) == ["café", "see  you"]


def test_a_file_of_blank_lines_is_refused(tmp_path):
    with pytest.raises(ForewordError, match=r"messages\.txt holds no messages"):
        read_messages(saved(tmp_path, "\n \n"))


def test_histories_are_gathered_by_sender_below_any_heading(tmp_path):
    files = saved(tmp_path, "Sender\tMessage\nann\thi\nbob\tyo\nann \tbye\t\nbob\t\n")
    assert read_histories(files) == [["hi", "bye"], ["yo"]]


def test_a_spreadsheets_quotes_are_undone_and_a_messages_own_are_kept(tmp_path):
    files = saved(tmp_path, '"ann"\t"say ""hi"""\nann\t"no" or "yes"\nann\t"open\n')
    assert read_histories(files) == [['say "hi"', '"no" or "yes"', '"open']]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ann\thi\n\nann,bye\n", "line 3: expected a sender, a tab"),
        ("ann\tMonday\thi\n", "line 1: .* no other column"),
        ("hi\tann\nbye\tann\n", "first column"),
    ],
)
def test_a_table_of_another_shape_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ForewordError, match=cause):
        read_histories(saved(tmp_path, text))
