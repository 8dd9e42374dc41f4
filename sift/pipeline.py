"""One captured result in, the text to show out: present, encode, record.

`sift run` and `json-v2` both come through here, so these decisions have no second copy.
"""

from sift.presenters.routing import Route
from sift.state import usage
from sift.state.config import Config

SMALL = 64  # Bytes of output that are not worth loading the counter for.
LARGE = 256 << 10  # Characters above which text that cannot shrink is not worth counting.


class Origin:
    """What is known about a result, apart from its text."""

    __slots__ = ("complete", "directory", "duration_ms", "exit_code", "label", "route", "source")

    def __init__(self, route: Route, label: str, source: str | None, directory: str = ".") -> None:
        self.route = route
        self.label = label  # A program's or tool's name; never an argument.
        self.source = source  # Without one, nothing is recorded.
        self.directory = directory
        self.exit_code: int | None = None
        self.duration_ms: int | None = None
        self.complete = True


class Shown:
    """What to show in place of each stream."""

    __slots__ = ("encodings", "input_tokens", "output_tokens", "presenter", "streams", "unmeasured")

    def __init__(self, streams: list[bytes], unmeasured: str | None = None) -> None:
        self.streams = streams
        self.unmeasured = unmeasured  # Why the output passed through uncounted, if it did.
        self.encodings = ["raw"] * len(streams)
        self.presenter: str | None = None
        self.input_tokens = self.output_tokens = 0


def bypass(origin: Origin, config: Config, *labels: str) -> str | None:
    """Why this command's output must be left alone, whatever it is."""
    if "sift" in origin.route.programs:
        return "wrapped"
    if not config.enabled:
        return "disabled"
    names = (origin.label, *labels, *origin.route.programs)
    return "excluded" if any(name in config.exclude_commands for name in names) else None


def prepare() -> None:
    """Load what nearly every result needs, while the command is still running."""
    try:
        __import__("sift.choice")
    except Exception:
        pass  # `process` will meet the same fault, and give the original.


def process(streams: list[bytes], origin: Origin) -> Shown:
    """Any fault gives the original bytes."""
    if sum(map(len, streams)) < SMALL:
        return Shown(streams, "small")
    try:
        texts = [stream.decode() for stream in streams]
    except UnicodeDecodeError:
        return Shown(streams, "binary")
    try:
        return (
            Shown(streams, "binary") if "\0" in "".join(texts) else _shrink(streams, texts, origin)
        )
    except Exception:
        return Shown(streams, "fault")


def _shrink(streams: list[bytes], texts: list[str], origin: Origin) -> Shown:
    from sift import choice, tokens

    shown = Shown(list(streams))
    if any(map(tokens.is_slow, texts)):
        return Shown(streams, "large")
    route, presented = origin.route, _present(texts, origin)
    options = [
        choice.options(text, short, verbatim=route.is_verbatim(text))
        for text, short in zip(texts, presented, strict=True)
    ]
    if not any(options) and sum(map(len, texts)) > LARGE:
        return Shown(streams, "large")
    for at, text in enumerate(texts):
        before = after = tokens.count(text)
        if winner := choice.pick(options[at], before):
            best, after = winner
            shown.streams[at], shown.encodings[at] = best.text.encode(), best.encoding
            shown.presenter = route.presenter if best.presented else shown.presenter
        shown.input_tokens += before
        shown.output_tokens += after
    return shown


def _present(texts: list[str], origin: Origin) -> list[str]:
    from sift import presenters

    route = origin.route
    if route.presenter is None:
        return texts
    complete = origin.complete and not route.cut
    output = presenters.Output(route.argv, texts, origin.exit_code, complete=complete)
    return presenters.present(route.presenter, output) or texts


def against(host_text: str, shown: Shown) -> Shown:
    """The host would have shown its own cut of the one stream: beat that, and count from it."""
    from sift import tokens

    host = Shown([host_text.encode()], shown.unmeasured)
    host.input_tokens = host.output_tokens = tokens.count(host_text)
    if shown.unmeasured or shown.output_tokens >= host.output_tokens:
        return host
    shown.input_tokens = host.input_tokens
    return shown


def keep(streams: list[bytes], origin: Origin, config: Config) -> str | None:
    """Save a complete capture if the user keeps originals, and give its id."""
    if not config.keep_originals or not any(streams):
        return None
    from sift.state import originals

    return originals.save(streams, origin.label, origin.exit_code, config)


def record(shown: Shown, origin: Origin, config: Config) -> None:
    # The sift inside a wrapped command makes its own record.
    if origin.source is None or not config.record_usage or shown.unmeasured == "wrapped":
        return
    measured = shown.unmeasured is None
    usage.record(
        "run-view" if origin.source == "run" and shown.presenter else origin.source,
        origin.label,
        origin.directory,
        exit_code=origin.exit_code,
        duration_ms=origin.duration_ms,
        input_tokens=shown.input_tokens if measured else None,
        output_tokens=shown.output_tokens if measured else None,
        presenter=shown.presenter,
        encoding=next((name for name in shown.encodings if name != "raw"), None),
        unmeasured=shown.unmeasured,
    )
