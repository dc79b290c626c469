import zipfile

import pytest

from foreword.corpus import find_files, read_messages


def messages_in(path):
    files = find_files([str(path)])
    return [row for file in files for block in read_messages(file) for row in block.rows()]


@pytest.fixture
def read(tmp_path):
    def messages(*lines):
        (tmp_path / "chat.txt").write_text("\r\n".join(lines), encoding="utf-8")
        return messages_in(tmp_path / "chat.txt")

    return messages


@pytest.mark.parametrize(
    "prefix",
    [
        "31/01/2024, 21:41 - ",
        "1/31/24, 9:41\u202fPM - ",
        "31.01.24, 9:41 nachm. - ",
        "31/1/24, 9:41\xa0p.\xa0m. - ",
        "31/01/2024 à 21:41 - ",
        "2024-01-31, 21 h 41 - ",
        "31-01-2024 21:41 - ",
        "31.1.2024 klo 21.41 - ",
        "31/01/24 21.41 - ",
        "2024. 1. 31. 오후 9:41 - ",
        "2024/1/31 下午9:41 - ",
        "\u200f٣١\u200f/١\u200f/٢٠٢٤، ٩:٤١ م - ",
        "[31/01/2024, 21:41:09] ",
        "[1/31/24, 9:41:09\u202fPM] ",
        "[31.01.24, 21:41:09] ",
        "[31.1.2024 klo 21.41.09] ",
        "[21:41, 31/01/2024] ",
        "31/01/14 21:41:09: ",
    ],
)
def test_each_locale_gives_the_messages_and_their_senders(read, prefix):
    assert read(
        f"{prefix}Ann created the group",
        f"{prefix}Ann Lee: Note: dinner at 7:30 - bring:",
        "",
        "bread",
        f"{prefix}\u202a+44 7700 900123\u202c: ok",
    ) == [
        ("Note: dinner at 7:30 - bring:", "ann lee"),
        ("bread", "ann lee"),
        ("ok", "+44 7700 900123"),
    ]


def test_androids_notices_and_media_are_left_out(read):
    at = "31/01/2024, 21:41 - "
    assert read(
        f"{at}Messages and calls are end-to-end encrypted. Tap to learn more.",
        f'{at}Ann changed the group name to "Trip: Oslo"',
        f"{at}Ann: <Media omitted>",
        f"{at}Ann: <Medien ausgeschlossen>",
        f"{at}Ann: \u200eIMG-20240131-WA0001.jpg (bestand bijgevoegd)",
        "look at this",
        f"{at}Ann: Lease Ann Lee.pdf (file attached)",
        "Lease Ann Lee.pdf",
        f"{at}Ann: This message was deleted",
        f"{at}Ann: Ce message a été supprimé.",
        f"{at}Ann: location: https://maps.google.com/?q=59.9,10.7",
        f'{at}Bo "B" Chen: see example.com (the new one) <This message was edited>',
        f"{at}Ann: thanks @\u2068Bo Chen\u2069 <3",
        f"{at}Ann: [30/01, 09:00] Cy Young: copied",
    ) == [
        ("look at this", "ann"),
        ("see example.com (the new one)", 'bo "b" chen'),
        ("thanks <3", "ann"),
        ("copied", "cy young"),
    ]


def test_the_notices_and_media_of_ios_are_left_out(read):
    at = "[31/01/2024, 21:41:09] "
    assert read(
        f"{at}Trip: \u200eMessages and calls are end-to-end encrypted.",
        f"{at}Trip: \u200eAnn Lee added Bo Chen",
        f"\u200e{at}Ann: \u200eBild weggelassen",
        f"\u200e{at}Ann: look at this \u200e<attached: 00000012-PHOTO-2024-01-31-21-41-09.jpg>",
        f"\u200e{at}Ann: Lease Ann Lee.pdf • \u200e3 pages \u200edocument omitted",
        f"{at}Bo: see example.com \u200e<This message was edited>",
    ) == [("look at this", "ann"), ("see example.com", "bo")]


def test_an_archive_with_media_gives_its_chat(tmp_path):
    with zipfile.ZipFile(tmp_path / "chat.zip", "w") as archive:
        archive.writestr("_chat.txt", "[31/01/2024, 21:41:09] Ann: hello")
        archive.writestr("00000012-PHOTO-2024-01-31-21-41-09.jpg", b"\xff\xd8\xff\0")
        archive.writestr("IMG-20240131-WA0001.jpg", b"\xff\xd8\xff\0")
        archive.writestr("Bo Chen.vcf", "BEGIN:VCARD\nFN:Bo Chen\nEND:VCARD")
    assert messages_in(tmp_path / "chat.zip") == [("hello", "ann")]


def test_a_text_with_a_dated_line_is_no_chat(read):
    lines = ["31/01/2024, 21:41 - Agenda: the budget", "We met.", "We agreed."]
    assert read(*lines) == [(line, None) for line in lines]
