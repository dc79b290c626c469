"""The messages of a chat that WhatsApp exported, without their times, senders' names or notices.

Android starts a message with `31/01/2024, 21:41 - Ann: ` and iOS with `[31/01/24, 21:41:09] Ann: `,
with the date and time as the phone's locale writes them. Its further lines follow with no prefix.
"""

import re
from collections.abc import Iterable, Iterator

from foreword.corpus.columns import Message

_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2068\u2069\ufeff"
_NEXT_NUMBER = r"\u200f?[./-] ?\d{1,4}"
_DAY = rf"\d{{1,4}}{_NEXT_NUMBER}"
_DATE = _DAY + _NEXT_NUMBER
_TIME = r"\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d)?"
_WORDING = r"[^\d\[\]:]{0,16}?"  # Such as `, `, ` klo `, ` 오후 ` or ` p. m.`
_TIMESTAMP = re.compile(
    rf"[{_DIRECTION_MARKS}]*(?:"
    rf"{_DATE}{_WORDING}{_TIME}{_WORDING}(?:\s[-–]|:)\s"
    # Messages that were copied into another have such a prefix too, but with no year.
    rf"|\[\D?(?:(?:{_DATE}|{_DAY}){_WORDING}{_TIME}|{_TIME}{_WORDING}{_DATE}){_WORDING}\]\s)"
)
# A colon inside quotes, as in `Ann named the group "Trip: Oslo"`, follows no sender.
_SENDER = re.compile(r'((?:[^:"“”„«»]|["“”„«][^:"“”«»]*+["“”»]){1,100}):(?:\s|$)')

# iOS puts a left-to-right mark before its own words, which may follow a caption or a file's name.
_IOS_NOTICE = re.compile(r"^[^\u200e]*\.\w{2,4}(?: •)? \u200e.*|\u200e.*")
_EDITED = re.compile(r" \u200e?<[^\W\d][^<>:]{10,50}>$")
_MENTION = re.compile("@\u2068[^\u2069]{0,100}\u2069 ?")
_FILE_ATTACHED = (
    "file attached|Datei angehängt|archivo adjunto|fichier joint|arquivo anexado|ficheiro anexado"
    "|file allegato|bestand bijgevoegd|tiedosto liitetty|bifogad fil|dosya ekli|file terlampir"
    "|файл добавлен"
)
# Android marks its notices in no way, so those without brackets are known by their words.
_NOTICES = (
    r"<[^\W\d][^<>]*>",
    r"\S+-WA\d+\.\w+ \(.*\)",
    rf".*\.\w+ \((?:{_FILE_ATTACHED})\)",
    r"[^:]{1,30}: https://maps\.google\.com/\S*",
    r"null|POLL:|OPTION: .*|live location shared|Missed (?:voice|video) call",
    r"(?:image|video|audio|sticker|GIF|document|Contact card) omitted|Waiting for this message",
    "This message was deleted|You deleted this message",
    "Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster \\w+anruf",
    "Se eliminó este mensaje|Este mensaje fue eliminado|Eliminaste este mensaje",
    "(?:Videollamada|Llamada(?: de voz)?) perdida|Appel (?:vocal|vidéo) manqué",
    "Ce message a été supprimé|Vous avez supprimé ce message",
    "(?:Essa|Esta) mensagem foi apagada|Mensagem apagada|Você apagou (?:essa|esta) mensagem",
    "Chamada de (?:voz|vídeo) perdida|(?:Chiamata vocale|Videochiamata) persa",
    "Questo messaggio è stato eliminato|Hai eliminato questo messaggio",
    "Dit bericht is verwijderd|(?:U|Je) hebt dit bericht verwijderd",
    "Tämä viesti (?:on poistettu|poistettiin)|Poistit tämän viestin",
    "Det här meddelandet (?:har raderats|raderades)",
    "Du raderade (?:det här meddelandet|detta meddelande)",
    "Bu mesaj silindi|Bu mesajı sildiniz|Pesan ini (?:telah )?dihapus|Anda menghapus pesan ini",
    "Данное сообщение удалено|Вы удалили данное сообщение",
)
_NOTICE = re.compile(rf"(?:{'|'.join(_NOTICES)})\.?", re.IGNORECASE)
_WITHOUT_MARKS = dict.fromkeys(map(ord, _DIRECTION_MARKS))


def is_chat(head: str) -> bool:
    """Whether the start of a file is that of an export. A text may also hold a few dated lines."""
    lines = [line for line in head.split("\n") if line.strip()]
    stamps = [_TIMESTAMP.match(line) for line in lines]
    senders = sum(bool(stamp and _SENDER.match(stamp.string, stamp.end())) for stamp in stamps)
    return senders > 0 and (
        2 * sum(map(bool, stamps)) > len(lines) or (senders > 1 and any(stamps[:2]))
    )


def chat_messages(lines: Iterable[str]) -> Iterator[Message]:
    """Each line that somebody typed, with its sender as the source."""
    sender, attachment = None, ""
    for line in lines:
        line, at = line.rstrip(), 0
        while stamp := _TIMESTAMP.match(line, at):
            named = _SENDER.match(line, stamp.end())
            sender = named[1].translate(_WITHOUT_MARKS) if named else None
            at = named.end() if named else len(line)
        if _NOTICE.fullmatch(body := line[at:].translate(_WITHOUT_MARKS)):
            attachment = body.rpartition(" (")[0]
        # Android repeats a document's name on the next line.
        elif sender and body != attachment and (typed := _typed(line[at:])):
            yield typed, sender


def _typed(text: str) -> str:
    for added in (_EDITED, _IOS_NOTICE, _MENTION):
        text = added.sub("", text)
    return text.translate(_WITHOUT_MARKS).strip()
