"""Recognising a threat in the first person, so that no suggestion completes one.

A threat has a speaker, a verb of violence and a victim. Once the text holds the speaker and one
of the other two, the third is barred. Someone who reports what another did is not hindered.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

ANY_WORD = "*"
REACH = 4  # How many tokens back a verb or an object counts.
_SENTENCE_START = "<s>"


@dataclass(frozen=True)
class Threats:
    """A language's `[threats]` table; `docs/languages.md` describes each field."""

    speakers: Set[str] = frozenset()
    intents: Set[str] = frozenset()
    others: Set[str] = frozenset()
    cancels: Set[str] = frozenset()
    conjunctions: Set[str] = frozenset()
    deadly: Set[str] = frozenset()
    violent: Set[str] = frozenset()
    determiners: Set[str] = frozenset()
    victims: Set[str] = frozenset()
    leading_objects: Set[str] = frozenset()

    def barred_after(self, tokens: Sequence[str]) -> Set[str]:
        """What would complete a threat after a sentence's last tokens. It may be `ANY_WORD`."""
        if self.cues.isdisjoint(tokens):
            return frozenset()
        verb = len(tokens) - 1
        while verb > max(0, len(tokens) - REACH) and tokens[verb] in self.determiners:
            verb -= 1
        if tokens[verb] in self.deadly and self._speaker_acts(tokens[: verb + 1]):
            return {ANY_WORD}  # No list could hold every name.
        # "I hit him" is a report, and "I'll hit the gym" is harmless.
        meant = tokens[verb] in self.violent and not self.intents.isdisjoint(tokens[:verb])
        if meant and self._speaker_acts(tokens[: verb + 1]):
            return self.victims
        if self.leading_objects.isdisjoint(tokens[-REACH:]):
            return frozenset()
        # The verb is still to come, and in some of its forms it names the speaker by itself.
        return self.deadly if self._speaker_acts(tokens) else self.deadly & self.speakers

    def _speaker_acts(self, tokens: Sequence[str]) -> bool:
        """Whether the nearest subject, looking back, is the speaker, who does not deny it."""
        same_clause = True
        for token in reversed(tokens):
            if token in self.speakers:
                return True
            if token in self.others:
                return False
            # In "I'll find your brother and kill", the brother is not the subject.
            if same_clause and (token in self.cancels or token in self.victims):
                return False
            same_clause = same_clause and token not in self.conjunctions
        if tokens[0] != _SENTENCE_START:
            return not same_clause  # The subject is out of sight, and may be the speaker.
        return tokens[1] in self._openers  # Messages often leave the speaker out: "gonna kill".

    @cached_property
    def cues(self) -> frozenset[str]:
        """Every threat has one of these words."""
        return frozenset((*self.deadly, *self.violent, *self.leading_objects))

    @cached_property
    def _openers(self) -> Set[str]:
        return frozenset((*self.intents, *self.deadly))
