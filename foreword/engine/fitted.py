"""The numbers that were fitted to data. `benchmarks/fit.py` writes them, and says what each is."""

import json
from importlib.resources import files
from typing import Any

FILE = files("foreword.engine") / "fitted.json"
FITTED: dict[str, dict[str, Any]] = json.loads(FILE.read_text("utf-8"))
