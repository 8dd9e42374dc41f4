"""Choose what a model reads in place of one stream, when nobody asked for a particular form."""

from sift import compactor
from sift.compactor import Candidate, Encoding

# These make the reader look things up, so they must earn it with a further tenth.
_HARD_TO_READ = (Encoding.TEXT_REFS_V1, Encoding.TEXT_SYMBOLS_V1)
# These neither escape text nor cut its lines, so they suit what a presenter has laid out.
_ON_PRESENTATIONS = {Encoding.TEXT_REPEATS_V1, Encoding.TEXT_TEMPLATES_V1}
_ON_PRESENTATIONS |= {Encoding.JSON_MIN_V1, Encoding.JSON_TABLES_V1, Encoding.JSON_LINES_V1}
# A known tool's messages and commit subjects are read as sentences, which these would take apart.
_NOT_ON_REPORTS = {*_HARD_TO_READ, Encoding.TEXT_TEMPLATES_V1}
# json-v1 is json-min-v1 under a header, so it never wins.
_ON_ORIGINALS = set(Encoding) - {Encoding.JSON_V1}


def options(text: str, presented: str, *, verbatim: bool, is_report: bool) -> list[Candidate]:
    """Everything but the text itself: its frames, its presentation, and that one's frames."""
    found = [] if presented == text else [Candidate(presented)]
    unfit = _NOT_ON_REPORTS if is_report else set()
    if found and not verbatim:
        found += _frames(presented, _ON_PRESENTATIONS - unfit)
    for candidate in found:
        candidate.presented = True
    # Counting is what takes the time, so the original's frames are not tried against a
    # presentation that has already halved it.
    if verbatim or 2 * len(presented) < len(text):
        return found
    return _frames(text, _ON_ORIGINALS - unfit) + found


def _frames(text: str, encodings: set[Encoding]) -> list[Candidate]:
    """A frame that has no fewer characters than its text is not worth counting."""
    frames = compactor.candidates(text, whole_words=True, only=encodings)[1:]
    return [frame for frame in frames if len(frame.text) < len(text)]


def pick(choices: list[Candidate], original: int) -> tuple[Candidate, int] | None:
    """The choice with the fewest tokens and that count, or None if the original is as good."""
    easy = compactor.fewest([c for c in choices if c.encoding not in _HARD_TO_READ], original)
    to_beat = easy[1] if easy else original
    hard = [c for c in choices if c.encoding in _HARD_TO_READ]
    return compactor.fewest(hard, below=min(to_beat * 9 // 10 + 1, to_beat)) or easy
