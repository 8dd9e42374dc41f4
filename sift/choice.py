"""Choose what a model reads in place of one stream, when nobody asked for a particular form."""

from sift import compactor
from sift.compactor import Candidate, Encoding

# These neither escape text nor cut its lines, so they suit what a presenter has laid out.
_ON_PRESENTATIONS = {
    Encoding.JSON_LINES_V1,
    Encoding.JSON_MIN_V1,
    Encoding.JSON_TABLES_V1,
    Encoding.TEXT_REPEATS_V1,
    Encoding.TEXT_TEMPLATES_V1,
}
# The encodings that are missing here make the reader count or look up, or never win.
_ON_ORIGINALS = _ON_PRESENTATIONS | {
    Encoding.JSON_ROWS_V1,
    Encoding.TEXT_PREFIXES_V1,
    Encoding.TEXT_RUNS_V1,
}
# A known tool's messages and commit subjects are read as sentences, which these would take apart.
_NOT_ON_REPORTS = {Encoding.TEXT_PREFIXES_V1, Encoding.TEXT_TEMPLATES_V1}
# In these, a part of each row stands somewhere else.
_NOT_FOR_SMALL_READERS = {
    Encoding.TEXT_PREFIXES_V1,
    Encoding.TEXT_RUNS_V1,
    Encoding.TEXT_TEMPLATES_V1,
}
_WITHOUT_LEGEND = {Encoding.RAW, Encoding.JSON_MIN_V1}
# What a legend must save, over the best form that has none.
_LEAST_PERCENT = 10
_LEAST_TOKENS = 20


def options(
    text: str, presented: str, *, verbatim: bool, is_report: bool, reader: str | None = None
) -> list[Candidate]:
    """Everything but the text itself: its frames, its presentation, and that one's frames."""
    unfit: set[Encoding] = set()
    if is_report:
        unfit |= _NOT_ON_REPORTS
    if reader == "small":
        unfit |= _NOT_FOR_SMALL_READERS
    found = [] if presented == text else [Candidate(presented)]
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
    """The frames worth counting: those with fewer characters than their text."""
    frames = compactor.candidates(text, whole_words=True, only=encodings)[1:]
    return [frame for frame in frames if len(frame.text) < len(text)]


def pick(choices: list[Candidate], original: int) -> tuple[Candidate, int] | None:
    """The choice with the fewest tokens and that count, or None if the original is as good."""
    plain = [choice for choice in choices if choice.encoding in _WITHOUT_LEGEND]
    with_legend = [choice for choice in choices if choice.encoding not in _WITHOUT_LEGEND]
    best_plain = compactor.fewest(plain, below=original)
    to_beat = best_plain[1] if best_plain else original
    most = min(to_beat * (100 - _LEAST_PERCENT) // 100, to_beat - _LEAST_TOKENS)
    return compactor.fewest(with_legend, below=most + 1) or best_plain
