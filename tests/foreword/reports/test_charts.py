from xml.etree import ElementTree

from foreword.reports.charts import INK, chart

LABEL = f'<b>$x^$ & style="fill: {INK}"</b> 日本語'


def test_labels_stay_text_and_colours_come_from_the_page():
    svg = ElementTree.fromstring(chart(LABEL, lambda axes: axes.barh([LABEL], [1]), width=9))
    assert svg.get("aria-label") == LABEL
    assert LABEL in svg.itertext()
    styles = " ".join(element.get("style", "") for element in svg.iter())
    assert "var(--series-0)" in styles
    assert "#0" not in styles
