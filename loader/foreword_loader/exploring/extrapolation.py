"""From how often a sample's n-grams recur, to how often those of the whole corpus do.

Multiplying would not do: in more text, n-grams move up from one count to the next. Each n-gram is
taken to occur at a rate of its own, and the rates to be log-normal (Carroll, 1967).
"""

import math

import numpy as np

from foreword_loader.arrays import Floats, Ints

_LOG_RATES = np.arange(-12, 12, 0.25)
# The log of a log-normal density is a parabola. With no curvature, it is Zipf's power law.
_SLOPES = np.linspace(-2.5, 1, 141)
_CURVATURES = -(np.linspace(0, 0.6, 41) ** 2)


def whole_corpus(tally: Ints, sample: float) -> Ints:
    """A tally says how many n-grams have each count. Its last place is for all higher ones too."""
    if sample == 1 or not tally.any():
        return tally
    slopes, curvatures = (grid.reshape(-1, 1) for grid in np.meshgrid(_SLOPES, _CURVATURES))
    densities = np.exp(slopes * _LOG_RATES + curvatures * _LOG_RATES**2)
    expected = densities @ _chances(_LOG_RATES, len(tally))[:, 1:]
    totals = expected.sum(axis=1)
    likeliest = (np.log(expected / totals[:, None]) @ tally[1:]).argmax()
    density = densities[likeliest] * tally.sum() / totals[likeliest]
    whole = density @ _chances(_LOG_RATES - math.log(sample), len(tally))
    whole[0] = 0
    return np.asarray(whole.round(), np.int64)


def _chances(log_rates: Floats, places: int) -> Floats:
    """For each rate, the Poisson chance of each place in a tally."""
    counts = np.arange(places - 1)
    log_factorials = np.array([math.lgamma(count + 1) for count in counts])
    exact = np.exp(np.outer(log_rates, counts) - np.exp(log_rates)[:, None] - log_factorials)
    return np.column_stack((exact, np.maximum(1 - exact.sum(axis=1), 0)))
