"""Made-up text, and a plain Kneser-Ney to check the vectorised one against."""

import random
from collections import Counter, defaultdict
from itertools import product

import numpy as np

from foreword.model.codec import Codec
from foreword.model.distribution import Distribution, Layout, Row
from foreword.model.file import ModelFile
from foreword.model.header import decode_vocabulary
from foreword.model.ngrams import NgramModel, Pages
from foreword.model.spellings import Spellings

WORDS = ["".join(parts) for parts in product("bdfgklmnprst", "aeiou", "lmnrst", ["", "a", "o"])]


def babble(lines, seed=0, words=300):
    """Sentences with Zipf's law, in which a word often decides the next."""
    chance = random.Random(seed)
    vocabulary = random.Random(0).sample(WORDS, words)
    weights = [1 / rank for rank in range(1, words + 1)]
    made = []
    for _ in range(lines):
        sentence = chance.choices(range(words), weights, k=chance.randint(1, 12))
        for at in range(1, len(sentence)):
            if chance.random() < 0.5:
                sentence[at] = (7 * sentence[at - 1] + chance.randrange(2)) % words
        made.append(" ".join(vocabulary[word] for word in sentence))
    return made


class Tables:
    """A model file's probabilities, by token."""

    def __init__(self, path):
        self.file = ModelFile(path)
        self.model = NgramModel(self.file.header)
        self.tokens = self.model.vocabulary.tokens

    def distribution(self, history):
        history = history[max(0, len(history) - self.model.description.order + 1) :]
        found = self.model.look_up(tuple(map(self.model.vocabulary.find, history)))
        if not isinstance(found, Pages):
            return found
        found.pages = list(map(self.file.page, found.keys))
        return self.model.read(found)

    def after(self, history):
        distribution = self.distribution(history)
        return {token: distribution.probability(at) for at, token in enumerate(self.tokens)}


def random_distribution(tokens, chance, orders=4):
    """It, and each word's probability. Backing off may give more than a longer context does."""
    codec, layout, size = Codec(len(tokens)), Layout(tokens), len(tokens)
    distribution, expected = None, np.zeros(size)
    for order in range(1, orders + 1):
        words = np.sort(chance.permutation(size)[: chance.integers(size) if order > 1 else size])
        entries = codec.encode(words, chance.random(len(words)) ** 8 / 10)
        backoff = 0.01 + 2 * chance.random()
        distribution = Distribution(Row(entries.tobytes(), layout, backoff, order), distribution)
        expected *= backoff
        expected[words] = codec.decode(entries)[1]
    return distribution, expected.tolist()


def histories(lines, count=60):
    chance = random.Random(1)
    sentences = [["<s>", *line.split()] for line in chance.choices(lines, k=count)]
    return [tuple(sentence[: chance.randint(1, len(sentence))]) for sentence in sentences]


class PlainKneserNey:
    def __init__(self, lines, order):
        counts = Counter()
        for line in lines:
            tokens = ("<s>", *line.split(), "</s>")
            for end, n in product(range(2, len(tokens) + 1), range(1, order + 1)):
                if n <= end:
                    counts[tokens[end - n : end]] += 1
        before = Counter(ngram[1:] for ngram in counts if len(ngram) > 1)
        self.rows = defaultdict(dict)
        tallies = defaultdict(Counter)
        for ngram, count in counts.items():
            adjusted = self.rows[ngram[:-1]][ngram[-1]] = before[ngram] or count
            tallies[len(ngram)][adjusted] += 1
        self.discounts = {n: self._discounts(tally) for n, tally in tallies.items()}
        self.order = order

    @staticmethod
    def _discounts(n):
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            found = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if all(0 < discount <= k for k, discount in enumerate(found, 1)):
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def after(self, history):
        words = [*self.rows[()], "<unk>"]
        found = dict.fromkeys(words, 1 / len(words))
        for n in range(min(self.order - 1, len(history)) + 1):
            if row := self.rows.get(history[len(history) - n :]):
                kept = {w: count - self.discounts[n + 1][min(count, 3)] for w, count in row.items()}
                total = sum(row.values())
                backoff = 1 - sum(kept.values()) / total
                found = {w: kept.get(w, 0) / total + backoff * p for w, p in found.items()}
        return found


def vocabulary_of(path):
    return decode_vocabulary(ModelFile(path).header)


def spelt(vocabulary, phrase):
    """How a phrase's last word is written after the others."""
    *history, word = map(vocabulary.find, phrase.split())
    return Spellings(vocabulary).after(tuple(history), word)
