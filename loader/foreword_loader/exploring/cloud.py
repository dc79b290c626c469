"""Where each word of the cloud goes. The page draws them, so that they are text in any script."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.font_manager import findfont
from PIL import ImageFont
from wordcloud import WordCloud

from foreword_loader.exploring.survey import Ngram

WIDTH, HEIGHT = 480, 320


@dataclass
class Placed:
    word: Ngram
    size: int
    left: float
    baseline: float
    width: float  # The page fits the reader's own font to this.


def lay_out(words: Sequence[Ngram]) -> list[Placed]:
    if not words:
        return []
    font_path = findfont("DejaVu Sans")  # It comes with Matplotlib.
    cloud = WordCloud(
        font_path,
        WIDTH,
        HEIGHT,
        margin=6,
        prefer_horizontal=1,
        min_font_size=9,
        max_font_size=56,
        relative_scaling=0.6,
        random_state=0,
    )
    by_text = {word.text: word for word in words}
    cloud.generate_from_frequencies({word.text: word.count for word in words})
    placed = []
    for (text, _), size, (top, left), _, _ in cloud.layout_:
        font = ImageFont.truetype(font_path, size)
        baseline = top - font.getbbox(text, anchor="ls")[1]
        placed.append(Placed(by_text[text], size, int(left), int(baseline), font.getlength(text)))
    return placed
