import pytest

from foreword.errors import ForewordError
from foreword_simulator.messages import read_histories, read_messages


def saved(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "messages.txt").write_bytes(text.encode(encoding))
    return [path]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_how_a_file_was_saved_does_not_change_its_messages(tmp_path, encoding):
    files = saved(tmp_path, " cafe\u0301 \r\n\r\nsee  you", encoding)
    assert read_messages(files) == ["café", "see  you"]


def test_a_file_of_blank_lines_is_refused(tmp_path):
    with pytest.raises(ForewordError, match=r"messages\.txt holds no messages"):
        read_messages(saved(tmp_path, "\n \n"))


def test_histories_are_gathered_by_sender_below_any_heading(tmp_path):
    files = saved(tmp_path, "Sender\tMessage\nann\thi\nbob\tyo\nann \tbye\t\nbob\t\n")
    assert read_histories(files) == [["hi", "bye"], ["yo"]]


def test_a_line_without_a_sender_is_named(tmp_path):
    with pytest.raises(ForewordError, match="line 3: expected a sender, a tab"):
        read_histories(saved(tmp_path, "ann\thi\n\nann,bye\n"))
