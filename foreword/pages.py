"""Self-contained HTML reports."""

from pathlib import Path

import jinja2

from foreword.files import replacing


def write_page(path: Path, package: str, template: str, /, **values: object) -> None:
    """Renders a template from a package's `templates` folder, with every value escaped.

    The template may extend `page.html`, filling its blocks `title`, `lede`, `style` and `content`,
    and import the macros of `parts.html`.
    """
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, "foreword")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(values)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
