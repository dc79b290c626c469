"""Look-ups in a list of words that is in code-point order."""

from bisect import bisect_left


def place_of(words: list[str], word: str) -> int:
    """Or -1."""
    at = bisect_left(words, word)
    return at if at < len(words) and words[at] == word else -1


def range_of(words: list[str], prefix: str) -> tuple[int, int]:
    """Where those with this prefix start and stop."""
    low = bisect_left(words, prefix)
    return low, bisect_left(words, prefix + "\U0010ffff", low)
