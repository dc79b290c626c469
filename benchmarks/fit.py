"""Fits the engine's numbers to set-aside data, and writes foreword/engine/fitted.json.

    make bench DATA=folder ONLY=fit        # or: python -m benchmarks.fit DATA [SECTION...]

No held-out file is read. The sections, in the order in which they are fitted:

    edits       The cost of each feature of an edit: a Poisson regression on typos-train.tsv and on
                simulated touches (`fitting/edits.py`).
    confidence  When a typed word is a mistake: a logistic regression on real typos, simulated ones
                and clean text. `sure` has its thresholds (`fitting/confidence.py`).
    neural      The exponents of the neural mixture, and the shares of each model as it is, by
                maximum likelihood on SMS and the support archive (`fitting/neural.py`).
    search, message, languages, phrase
                One number at a time, from a few values each (`fitting/choices.py`).

The rest of `search` trades rare corrections for speed, and is left as it stands: a candidate is
dropped below `*_noise` times the best one or below `least_score`; edits are tried only where the
best word is below `*_below`; and one word makes the next at most `split_lift` times likelier.
So is `profile`, since no set-aside text says who wrote it; `learning/profile.py` explains it.
"""

import json
import re
import sys
from pathlib import Path

from benchmarks.common import Data
from benchmarks.fitting import choices, confidence, edits, neural
from benchmarks.fitting.set_aside import SetAside
from foreword.engine.fitted import FILE, FITTED

FITTERS = {
    "edits": edits.fit,
    "confidence": confidence.fit,
    "neural": neural.fit,
    **choices.FITTERS,
}


def main(data, sections=()):
    set_aside = SetAside(data)
    for section in sections or FITTERS:
        # In place, so that the next fitter's models have the new numbers.
        for name, numbers in FITTERS[section](set_aside).items():
            FITTED[name] = FITTED.get(name, {}) if name in choices.FITTERS else {}
            FITTED[name].update(numbers)
        text = json.dumps(FITTED, indent=1)
        Path(FILE).write_text(
            re.sub(r"\[[^]]*]", lambda m: json.dumps(json.loads(m[0])), text) + "\n"
        )


if __name__ == "__main__":
    main(Data(Path(sys.argv[1])), sys.argv[2:])
