"""Writes foreword/emoji/keywords/ from Unicode's CLDR, for the emoji in everyday.toml.

    python scripts/emoji_keywords.py /usr/share/unicode/cldr/common/annotations

Debian's unicode-cldr-core has that folder.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from stopwordsiso import stopwords

from foreword.emoji import LONGEST_PHRASE, everyday_emoji
from foreword.language import Language, get_language

OUT = Path(__file__).parents[1] / "foreword" / "emoji" / "keywords"
CLDR_CODES = {"nb": "no"}
# A keyword that more emoji share is a category, such as "animal". One that is part of an emoji's
# name may be shared more widely.
MOST_SHARING, MOST_SHARING_IN_NAME = 4, 12
MOST_FOR_A_KEYWORD = 3


def keywords(file: Path, language: Language, everyday: Mapping[str, Any]) -> dict[str, list[str]]:
    fold = language.case.fold
    names, listed = {}, {}
    for entry in ElementTree.parse(file).iter("annotation"):
        text = entry.text or ""
        if entry.get("type") == "tts":
            names[entry.get("cp")] = fold(text)
        else:
            listed[entry.get("cp")] = [fold(word.strip()) for word in text.split("|")]
    sharing = Counter(word for words in listed.values() for word in set(words))
    all_names, common = set(names.values()), stopwords(language.library_code)
    by_name_only = everyday["by_name_only"].split()

    found = defaultdict(list)
    for rank, emoji in enumerate(everyday["ranked"].split() + by_name_only):
        bare = emoji.replace("\ufe0f", "")  # CLDR leaves out the variation selector.
        name = names.get(bare, "")
        for word in {name, *listed.get(bare, ())}:
            in_name = word in name
            if word == name or emoji in by_name_only:
                fits = word == name
            elif word in all_names:
                fits = in_name  # "cat" is the name of 🐈, and suits the cat face.
            elif word in common:
                fits = False
            elif in_name and len(name.split()) > LONGEST_PHRASE:
                fits = False  # A word of a description: "floor" in "rolling on the floor laughing".
            else:
                fits = sharing[word] <= (MOST_SHARING_IN_NAME if in_name else MOST_SHARING)
            if fits and len(word) > 1 and len(word.split()) <= LONGEST_PHRASE:
                found[word].append((word != name, not in_name, rank, emoji))
    return {word: [each[-1] for each in sorted(found[word])] for word in sorted(found)}


def main(folder: Path) -> None:
    everyday = everyday_emoji()
    for code in everyday["words"]:
        found = keywords(folder / f"{CLDR_CODES.get(code, code)}.xml", get_language(code), everyday)
        lines = (
            f"{word}\t{' '.join(emoji[:MOST_FOR_A_KEYWORD])}\n" for word, emoji in found.items()
        )
        (OUT / f"{code}.tsv").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
