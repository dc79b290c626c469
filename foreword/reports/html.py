"""Self-contained HTML reports."""

from collections.abc import Mapping
from pathlib import Path

import jinja2

from foreword.files import replacing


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
    page = environment.get_template(template).render(values, facts=facts)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
