"""Self-contained HTML reports."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from foreword.files import replacing

_CHARACTER_REM = 0.56  # A digit of a wide font, at the size of a table's text.
_BOLD = 1.25
_CELL_PADDING_REM = 0.6
_WRAPPED_LABEL = 12  # Characters.


def write_page(
    path: Path, package: str, template: str, facts: Mapping[str, str], /, **values: object
) -> None:
    """Renders a template from a package's `templates` folder, with every value escaped.

    The template may extend `page.html`, filling its blocks `title`, `lede`, `style` and `content`,
    and import the macros of `parts.html`. The page ends with `facts`, on how it was made.
    """
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, __package__)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["width_in_rem"] = _width_in_rem
    page = environment.get_template(template).render(values, facts=facts)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _width_in_rem(rows: Sequence[Sequence[str]]) -> float:
    """About the least that a table needs. Its headings can wrap, and its figures cannot."""
    labels, *columns = zip(*rows, strict=True)
    characters = _BOLD * min(max(map(len, labels)), _WRAPPED_LABEL)
    for heading, *figures in columns:
        characters += max([_BOLD * len(word) for word in heading.split()] + [*map(len, figures)])
    return round(characters * _CHARACTER_REM + len(columns) * _CELL_PADDING_REM, 1)
