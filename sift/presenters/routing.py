"""From what ran to how its output may be treated."""

from sift.presenters import files, launchers, table

_SILENT = {"cd", "export", "set", "true", "umask", "unset"}
_MAX_SHELLS = 4  # `sh -c` inside `sh -c`; anything deeper counts as not understood.


class Route:
    __slots__ = ("argv", "cut", "files", "filtered", "finite", "presenter", "programs")

    def __init__(self, programs: list[str] | None = None, files: list[str] | None = None) -> None:
        self.programs = programs or []  # Every program known to take part, launchers included.
        self.files = files  # As `files.printed` gives them.
        self.argv: list[str] = []  # The tool's own.
        self.presenter: str | None = None
        self.finite = False
        self.cut = False  # By `head` or `tail`.
        self.filtered = False  # By another program, or in a way that is not understood.

    @property
    def asks_colour(self) -> bool:
        words = ("--color", "--color=always", "--colour=always", "color.ui=always")
        return any(word in words for word in self.argv)

    @property
    def program(self) -> str:
        return self.programs[0] if self.programs else ""

    def is_verbatim(self, text: str) -> bool:
        if self.files is None:
            return files.has_hunk(text)
        return not (self.files and all(files.is_data(path, text) for path in self.files))


def of_argv(argv: list[str], depth: int = 0) -> Route:
    chain = launchers.chain(argv)
    if not chain:
        return Route()
    tool, programs = chain[-1], [link[0] for link in chain]
    if (line := launchers.shell_line(tool)) is not None:
        route = of_line(line, depth + 1)
        route.programs[:0] = programs
        return route
    route = Route(programs)
    route.argv = tool
    rest = launchers.after_options(tool[1:], table.VALUE_OPTIONS.get(tool[0], set()))
    names = (" ".join([tool[0], *rest[:1]]), " ".join(tool[:2]), tool[0])
    name = next((name for name in names if name in table.FINITE), None)
    other = next((table.OTHERS[name] for name in names if name in table.OTHERS), None)
    route.presenter = table.FINITE[name] if name else other
    route.finite = (name is not None or _has_finite_targets(tool)) and not _is_endless(tool)
    # A test called `diff` prints no file.
    route.files = files.printed(name.split() if name else tool)
    return route


def of_line(line: str, depth: int = 0) -> Route:
    from sift import shell

    pipelines = shell.parse(line) if depth < _MAX_SHELLS else None
    if pipelines is None:
        words = shell.words(line)
        route = Route(files=[] if "sift" in words or files.names_printer(words) else None)
        route.filtered = True
        return route
    routes = [_of_pipeline(stages, depth) for stages in pipelines]
    loud = [route for route in routes if route.programs and route.programs[-1] not in _SILENT]
    if len(loud) == 1:
        return loud[0]
    route = Route([name for each in loud for name in each.programs])
    route.finite = any(each.finite for each in loud) and all(
        each.finite or each.programs == ["echo"] for each in loud
    )
    route.filtered = any(each.filtered for each in loud)
    route.cut = any(each.cut for each in loud)
    if printed := [each.files for each in loud if each.files is not None]:
        route.files = [path for paths in printed for path in paths] if all(printed) else []
    return route


def _of_pipeline(stages: list[list[str]], depth: int) -> Route:
    route = of_argv(stages[0], depth)
    for stage in stages[1:]:
        later = of_argv(stage, depth)
        route.programs += later.programs
        if not (later.argv and files.filters_input(later.argv)):
            route.files = []
        if later.argv[:1] in (["head"], ["tail"]) and files.filters_input(later.argv):
            route.cut = True
        else:
            route.presenter, route.filtered = None, True
    return route


def _has_finite_targets(tool: list[str]) -> bool:
    take_values, targets, rest = table.VALUE_OPTIONS.get(tool[0], set()), [], tool[1:]
    if tool[0] not in table.TASK_RUNNERS and tool[0] not in table.SCRIPT_RUNNERS:
        return False
    while rest := launchers.after_options(rest, take_values):
        target, *rest = rest
        if "=" not in target and not target.isdigit() and target != "clean":
            targets.append(target)
    if tool[0] in table.SCRIPT_RUNNERS:
        targets = targets[1:2] if targets[:1] in (["run"], ["run-script"]) else targets[:1]
    # With no target, only tools whose default is to build are finite.
    return all(map(_is_finite_target, targets)) if targets else tool[0] in ("make", "ninja")


def _is_finite_target(target: str) -> bool:
    parts = target.lower().replace(":", " ").replace("-", " ").replace("_", " ").split()
    return not table.FINITE_TARGETS.isdisjoint(parts) and table.ENDLESS_TARGETS.isdisjoint(parts)


def _is_endless(tool: list[str]) -> bool:
    words = table.ENDLESS_WORDS.get(tool[0], set())
    return any(
        (word.startswith(table.ENDLESS_FLAGS) and not word.endswith("=false"))
        or word.partition("=")[0] in words
        for word in tool[1:]
    )
