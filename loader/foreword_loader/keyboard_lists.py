"""A model as the list of words that an offline keyboard takes."""

from collections.abc import Iterator

import numpy as np

from foreword.block_list import ANY_WORD, BlockList
from foreword.language import get_language
from foreword.model.codec import Codec
from foreword.model.file import ModelFile
from foreword.model.header import Trait, Vocabulary, decode_vocabulary
from foreword.text import END, START
from foreword_loader.arrays import Floats, starts_of
from foreword_loader.formats.ngrams import WordEntry
from foreword_loader.modelling.paging import unpack
from foreword_loader.modelling.pruning import Rows

NEXT_WORDS = 5
_STEPS = 30


def word_entries(file: ModelFile) -> Iterator[WordEntry]:
    """The words that the model would suggest and those that it blocks, commonest first."""
    vocabulary = decode_vocabulary(file.header)
    tokens, codec = vocabulary.tokens, Codec(len(vocabulary.tokens))
    listed, probabilities = codec.decode(vocabulary.unigrams)
    frequency: Floats = np.bincount(listed, probabilities, len(tokens))
    bigrams = unpack([page for page in file.pages(0, file.page_count) if page[0] == 1], 1, codec)
    if file.description.smoothing == "kneser-ney":
        frequency = _running_frequency(frequency, bigrams, vocabulary)

    block_list = BlockList(get_language(file.description.language))
    blocked = block_list.blocked_among(tokens)
    traits = np.frombuffer(vocabulary.traits, np.uint8)
    is_word = traits & int(Trait.WORD | Trait.MISSPELT) == Trait.WORD
    is_offered = is_word & np.array([token not in blocked for token in tokens])
    starts = starts_of(bigrams.lengths)
    row_of = {word: row for row, word in enumerate(bigrams.contexts[:, 0].tolist())}

    def next_words(word: int) -> list[tuple[str, float]]:
        barred = block_list.barred_after([tokens[word]])
        if (row := row_of.get(word)) is None or ANY_WORD in barred:
            return []
        span = slice(starts[row], starts[row + 1])
        words, chances = bigrams.words[span], bigrams.probability[span]
        # A keyboard's bigram can only raise a word.
        raised = np.flatnonzero(is_offered[words] & (chances > frequency[words]))
        best = raised[np.argsort(-chances[raised], kind="stable")[: NEXT_WORDS + len(barred)]]
        return [
            (vocabulary.spelling(words[at]), float(chances[at]))
            for at in best
            if tokens[words[at]] not in barred
        ][:NEXT_WORDS]

    for word in np.argsort(-frequency, kind="stable").tolist():
        if is_word[word]:
            spelling, offered = vocabulary.spelling(word), is_offered[word]
            following = next_words(word) if offered else []
            yield WordEntry(spelling, float(frequency[word]), not offered, following)


def _running_frequency(unigrams: Floats, bigrams: Rows, vocabulary: Vocabulary) -> Floats:
    """About how often each word occurs: its share of a long text that the bigrams write.

    Kneser-Ney's unigrams will not do: they count the different words that a word follows.
    """
    start, end = vocabulary.find(START), vocabulary.find(END)
    backoff = np.ones(len(unigrams))
    backoff[bigrams.contexts[:, 0]] = bigrams.backoff
    previous = bigrams.contexts[:, 0].repeat(bigrams.lengths)
    surplus = bigrams.probability - backoff[previous] * unigrams[bigrams.words]
    share = unigrams.copy()
    for _ in range(_STEPS):
        share[start], share[end] = share[start] + share[end], 0
        listed = np.bincount(bigrams.words, share[previous] * surplus, len(share))
        # Half a step, so that a corpus of sentences of one length does not make it cycle.
        share = (share + (unigrams * (share @ backoff) + listed).clip(1e-15)) / 2
    normalised: Floats = share / share.sum()
    return normalised
