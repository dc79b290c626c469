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


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ('"ann"\t"say ""hi"""\nann\tbye\n', ['say "hi"', "bye"]),
        ('ann\t"no" or "yes"\nann\t"open\n', ['"no" or "yes"', '"open']),
    ],
)
def test_a_spreadsheets_quotes_are_undone_and_a_messages_own_are_kept(tmp_path, text, messages):
    assert read_histories(saved(tmp_path, text)) == [messages]


@pytest.mark.parametrize(
    "text",
    [
        "hi\tann\nyo\tbob\nbye\tann\n",
        "Text,Day,From\nhi,Mon,ann\nyo,Mon,bob\nbye,Tue,ann\n",
        "1\t7\t09:00\thi\n2\t8\t09:01\tyo\n3\t7\t09:02\tbye\n",
        '{"body":"hi","user":7}\n{"body":"yo","user":8}\n{"body":"bye","user":7}\n',
        "1/2/24, 09:00 - Ann: hi\n1/2/24, 09:01 - Bob: yo\n1/2/24, 09:02 - Ann: bye\n",
    ],
)
def test_columns_may_be_more_or_in_another_order(tmp_path, text):
    assert read_histories(saved(tmp_path, text)) == [["hi", "bye"], ["yo"]]


def test_columns_that_cannot_be_told_apart_are_named_by_the_user(tmp_path):
    files = saved(tmp_path, "Mon\tann\thi\nMon\tbob\tyo\nTue\tann\tbye\n")
    with pytest.raises(ForewordError, match="choose the sender with --source-column"):
        read_histories(files)
    assert read_histories(files, "3", "2") == [["hi", "bye"], ["yo"]]


def test_a_table_gives_only_its_messages(tmp_path):
    (path := tmp_path / "a.csv").write_text('id,user,body\n1,ann,"Hi, Bo"\n')
    assert read_messages([path]) == ["Hi, Bo"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ann\thi\nann\tyo\n\nann bye\n", "line 4: 1 cell where 2"),
        ("ann\thi\nann\tyo\n\tbye\n", "no sender for 'bye'"),
        ("sender\tmessage\nann\thi\nbob\tbye\n", "No sender .* has two messages"),
    ],
)
def test_a_table_of_another_shape_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ForewordError, match=cause):
        read_histories(saved(tmp_path, text))
