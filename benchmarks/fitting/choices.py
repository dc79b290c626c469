"""The numbers that are chosen one at a time, by replaying set-aside text with each value."""

from benchmarks.common import messages, replay_in_process
from foreword.engine.fitted import FITTED
from foreword_loader.starter import starter_model
from foreword_simulator.habits import Habits
from foreword_simulator.replay import Setup
from foreword_simulator.study import study_messages
from foreword_simulator.subjects import LocalModel

PHRASES_RIGHT = 0.58  # A phrase is offered as often as it can be while this share are right.


def _choose(section, values, measure):
    for name, choices in values.items():
        scores = {}
        for value in choices:
            FITTED[section][name] = value
            scores[value] = measure()
        FITTED[section][name] = max(scores, key=scores.get)
        print(f"{section}, {name}:", *(f"{value}: {score:.4f}" for value, score in scores.items()))
    return {section: FITTED[section]}


def _savings(model, texts, **habits):
    return replay_in_process(model, texts, processes=1, **habits)["keystroke_savings"]


def search(set_aside):
    """For a typist who always looks, one who looks half the time, and one who slips."""
    texts, typists = set_aside.mixed(12), ({}, {"attention": 0.5}, {"slip_rate": 0.05})
    return _choose(
        "search",
        {"passed_over": (0.1, 0.2, 0.4), "unfinished": (0.03, 0.3, 1)},
        lambda: sum(_savings(set_aside.model, texts, **each) for each in typists) / len(typists),
    )


def message(set_aside):
    texts = set_aside.mixed(8)
    # A lower `rare_cost` saves no more keys, and gives most keystrokes a second source to search.
    values = {"used_before": (0.0003, 0.001, 0.003), "rare_cost": (8.5, 10.0)}
    return _choose("message", values, lambda: _savings(set_aside.model, texts))


def languages(set_aside):
    """On messages in one language or the other, and on some that change in the middle."""
    english = set_aside.lines["twitter"][::20]
    german = messages([set_aside.data.corpus("de_DE.twitter")])[1::200]
    texts = [*english, *german, *map(" ".join, zip(english[::4], german[::4], strict=False))]
    both = LocalModel("", starter_model(), processes=1, also=[starter_model("de")])
    return _choose(
        "languages",
        {"switch": (0.002, 0.02, 0.1)},
        lambda: study_messages(both, texts, Setup(habits=Habits())).as_json()["keystroke_savings"],
    )


def phrase(set_aside):
    model, texts = set_aside.support_model(), [reply for _, reply in set_aside.replies]

    def offered():
        found = replay_in_process(model, texts, processes=1, takes_phrases=True)
        share, right = found["phrases"].values()
        print(f"Offered at {share:.1%} of words, and right {right:.1%} of the time.")
        return share if right >= PHRASES_RIGHT else right - 1

    return _choose("phrase", {"least_probability": (0.24, 0.26, 0.28, 0.3, 0.35)}, offered)


FITTERS = {each.__name__: each for each in (search, message, languages, phrase)}
