"""One captured result in, the text to show out: present, encode, budget, record.

`sift run`, the hooks and `json-v2` all come through here, so these decisions have no second copy.
"""

from sift import accounting
from sift.presenters.routing import Route
from sift.state.config import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sift.presenters.dispatch import Presented

SMALL = 64  # Bytes of output that are not worth loading the counter for.
LARGE = 256 << 10  # Characters above which text that cannot shrink is not worth counting.


class Origin:
    """What is known about a result, apart from its text."""

    def __init__(self, route: Route, label: str, source: str | None, directory: str = ".") -> None:
        self.route = route
        self.label = label  # A program's or tool's name; never an argument.
        self.source = source  # Without one, nothing is recorded.
        self.directory = directory
        self.tool: str | None = None  # The host's label for the tool that ran it.
        self.sees: str | None = None  # "all" if the route sees every result of its host.
        self.untouched = False  # The caller cannot replace this result, and only wants it counted.
        self.recalls = False  # Whether the command runs `sift recall`.
        self.exit_code: int | None = None
        self.duration_ms: int | None = None
        self.complete = True
        self.max_tokens: int | None = None  # Overrides the config's.
        self.trimmed = False  # Whether the caller may have removed the last line end.
        self.room: int | None = None  # Bytes of a replacement that the host passes on whole.
        self.host_cut: Callable[[str, bool], str] | None = None  # One of `sift.cuts`.


class Shown:
    """What to show in place of each stream."""

    def __init__(self, streams: list[bytes], unmeasured: str | None = None) -> None:
        self.streams = streams
        self.unmeasured = unmeasured  # Why the output is uncounted, if it is.
        self.encodings = ["raw"] * len(streams)
        self.reversible = True  # Whether restoring those encodings gives the original.
        self.presenter: str | None = None
        self.recall: str | None = None
        self.input_tokens = self.output_tokens = 0


def handle(text: str, origin: Origin, config: Config, host_text: str | None = None) -> Shown:
    """The whole job, for a caller that already has a finished result as one text.

    `host_text` is what the model would read without sift, if that is not `text`.
    """
    streams, origin.trimmed = [text.encode()], True
    if reason := bypass(origin, config):
        shown = Shown(streams, reason)
    else:
        shown = process(streams, origin, config)
        if origin.complete:
            keep(streams, shown, origin, config)
    fits = origin.room is None or len(shown.streams[0]) <= origin.room
    if not fits or host_text not in (None, text):
        shown = _against(text if host_text is None else host_text, shown, fits)
    record(shown, origin, config)
    return shown


def bypass(origin: Origin, config: Config) -> str | None:
    """Why this command's output must be left alone, whatever it is."""
    if "sift" in origin.route.programs:
        return "wrapped"
    if origin.untouched:
        return "untouched"
    if not config.enabled:
        return "disabled"
    names = (origin.label, origin.tool, *origin.route.programs)
    return "excluded" if any(name in config.exclude_commands for name in names) else None


def prepare() -> None:
    """Load what nearly every result needs, while the command is still running."""
    try:
        __import__("sift.choice")
    except Exception:
        pass  # `process` will meet the same fault, and give the original.


def process(streams: list[bytes], origin: Origin, config: Config) -> Shown:
    """Any fault gives the original bytes. Only a budget stores anything."""
    if sum(map(len, streams)) < SMALL:
        return Shown(streams, "small")
    try:
        texts = [stream.decode() for stream in streams]
    except UnicodeDecodeError:
        return Shown(streams, "binary")
    if any("\0" in text for text in texts):
        return Shown(streams, "binary")
    try:
        presented = _present(texts, origin, config)
        shown = _shrink(texts, presented, origin.route) or Shown(streams, "large")
        shown.presenter = None if shown.reversible else presented.name
        limit = origin.max_tokens or config.max_tokens
        if limit and (shown.unmeasured or shown.output_tokens > limit):
            shown = _cut(texts, presented, shown, limit, origin, config) or shown
        if origin.host_cut and not shown.unmeasured:
            shown = _count_as_read(texts, shown, origin.host_cut, bool(origin.exit_code))
    except Exception:
        return Shown(streams, "fault")
    return shown


def _present(texts: list[str], origin: Origin, config: Config) -> "Presented":
    from sift.presenters import Output, dispatch

    route = origin.route
    # Presenters read whole lines, so they borrow the line end that a host trimmed.
    lent = "\n" * (origin.trimmed and origin.complete and not texts[0].endswith("\n"))
    output = Output(route.argv, [texts[0] + lent, *texts[1:]], origin.exit_code)
    output.complete = origin.complete and not route.cut
    found = dispatch.apply(route, output, config.exclude_presenters)
    if lent:
        found.plain = [found.plain[0].removesuffix(lent)]
        found.streams = [found.streams[0].removesuffix(lent)]
    return found


def _shrink(texts: list[str], presented: "Presented", route: Route) -> Shown | None:
    """None if counting would take too long to be worth it."""
    from sift import choice, tokens

    if any(map(tokens.is_slow, texts)):
        return None
    options = [
        choice.options(text, short, verbatim=route.is_verbatim(text), is_report=presented.is_report)
        for text, short in zip(texts, presented.streams, strict=True)
    ]
    if not any(options) and sum(map(len, texts)) > LARGE:
        return None
    shown = Shown([text.encode() for text in texts])
    for at, text in enumerate(texts):
        before = after = tokens.count(text)
        if winner := choice.pick(options[at], before):
            best, after = winner
            shown.streams[at], shown.encodings[at] = best.text.encode(), best.encoding
            shown.reversible &= not best.presented
        shown.input_tokens += before
        shown.output_tokens += after
    return shown


def _cut(
    texts: list[str],
    presented: "Presented",
    whole: Shown,
    limit: int,
    origin: Origin,
    config: Config,
) -> Shown | None:
    """None if the text fits after all, or if its original cannot be saved."""
    from sift import budget, tokens
    from sift.state import originals

    if whole.unmeasured and budget.fits(texts, limit):
        return None
    streams = [text.encode() for text in texts]
    recall = originals.save(streams, origin.label, origin.exit_code, config, cited=True)
    if recall is None:
        return None
    parts = budget.cut(presented.plain, presented.streams, limit, recall)
    shown = Shown([part.encode() for part in parts], whole.unmeasured)
    shown.reversible, shown.presenter, shown.recall = False, "budget", recall
    shown.input_tokens, shown.output_tokens = whole.input_tokens, sum(map(tokens.count, parts))
    return shown


def _against(host_text: str, shown: Shown, fits: bool) -> Shown:
    """Beat what the host would have shown, and count from that."""
    from sift import tokens

    host = Shown([host_text.encode()], shown.unmeasured)
    host.reversible, host.recall = False, shown.recall
    if shown.unmeasured:
        return host
    host.input_tokens = host.output_tokens = shown.input_tokens = tokens.count(host_text)
    return shown if fits and shown.output_tokens < host.output_tokens else host


def _count_as_read(
    texts: list[str], shown: Shown, cut: "Callable[[str, bool], str]", failed: bool
) -> Shown:
    """The host cuts after us, so count only what it would let through, before and after."""
    from sift import tokens

    before, after = "".join(texts), b"".join(shown.streams).decode()
    if (read := cut(before, failed)) == before:
        return shown
    plain = Shown([text.encode() for text in texts])
    plain.input_tokens = plain.output_tokens = shown.input_tokens = tokens.count(read)
    shown.output_tokens = tokens.count(cut(after, failed))
    # More of a failure's report gets through the cut, which is worth a few tokens.
    return shown if failed or shown.output_tokens < plain.output_tokens else plain


def keep(streams: list[bytes], shown: Shown, origin: Origin, config: Config) -> None:
    """Save a complete capture if the user keeps originals."""
    if config.keep_originals and any(streams) and shown.recall is None:
        from sift.state import originals

        shown.recall = originals.save(streams, origin.label, origin.exit_code, config)


def record(shown: Shown, origin: Origin, config: Config) -> None:
    accounting.record(shown, origin, config)
