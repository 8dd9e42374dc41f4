"""Choose what a model reads in place of one stream, when nobody asked for a particular form."""

from sift import compactor
from sift.compactor import Candidate, Encoding

# These make the reader look things up, so they must earn it with a further tenth.
_HARD_TO_READ = (Encoding.TEXT_REFS_V1, Encoding.TEXT_SYMBOLS_V1)


def options(text: str, presented: str, *, verbatim: bool) -> list[Candidate]:
    """Everything but the text itself: its frames, its presentation, and that one's frames."""
    found = [] if verbatim else compactor.candidates(text, whole_words=True)[1:]
    if presented != text:
        more = (
            [Candidate(presented)]
            if verbatim
            else compactor.candidates(presented, whole_words=True)
        )
        for candidate in more:
            candidate.presented = True
        found += more
    # json-v1 is json-min-v1 under a header, so it never wins.
    return [candidate for candidate in found if candidate.encoding is not Encoding.JSON_V1]


def pick(choices: list[Candidate], original: int) -> tuple[Candidate, int] | None:
    """The choice with the fewest tokens and that count, or None if the original is as good."""
    easy = compactor.fewest([c for c in choices if c.encoding not in _HARD_TO_READ], original)
    to_beat = easy[1] if easy else original
    hard = [c for c in choices if c.encoding in _HARD_TO_READ]
    return compactor.fewest(hard, below=min(to_beat * 9 // 10 + 1, to_beat)) or easy
