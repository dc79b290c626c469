"""The bar's modules as one script, which a site can load or copy with no build step."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

MODULES = Path(__file__).with_name("bar")
ENTRY = "foreword-bar.js"

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def bar_script() -> str:
    """The modules come to share one scope, so no two may use the same top-level name."""
    sources = {path.name: path.read_text("utf-8") for path in sorted(MODULES.glob("*.js"))}
    imports = {name: _IMPORT.findall(source) for name, source in sources.items()}
    parts = (
        sources[name] if name == ENTRY else _EXPORT.sub("", sources[name])
        for name in TopologicalSorter(imports).static_order()
    )
    return _IMPORT.sub("", "\n".join(parts))
