"""The routing table's rows for test runners, linters and builds."""

FINITE: dict[str, str | None] = {
    # Test runners
    **dict.fromkeys(("cargo t", "cargo test"), "cargo-test"),
    **dict.fromkeys(("py.test", "pytest"), "pytest"),
    **dict.fromkeys(("tap", "tape"), "tap"),
    "cargo nextest": "nextest",
    "ctest": "ctest",
    "go test": "go-test",
    "jest": "jest",
    "mocha": "mocha",
    "node --test": "node-test",
    "rspec": "rspec",
    "unittest": "unittest",
    "vitest": "vitest",
    # Linters and type checkers
    **dict.fromkeys(("biome check", "biome ci", "biome lint"), "biome"),
    **dict.fromkeys(("flake8", "go vet", "golangci-lint", "mypy", "pylint"), "diagnostics"),
    **dict.fromkeys(("basedpyright", "pyright"), "pyright"),
    **dict.fromkeys(("rubocop", "staticcheck", "tsc", "vue-tsc"), "diagnostics"),
    "eslint": "eslint",
    "ruff check": "ruff",
    "ruff format": None,
    "shellcheck": "shellcheck",
    # Builds
    **dict.fromkeys(("c++", "cc", "clang", "clang++", "g++", "gcc"), "cc"),
    **dict.fromkeys(("cargo b", "cargo build", "cargo c", "cargo check"), "cargo"),
    **dict.fromkeys(("cargo clippy", "rustc"), "cargo"),
    **dict.fromkeys(("go build", "javac"), "diagnostics"),
    "cmake --build": "make",
}

OTHERS: dict[str, str] = {
    **dict.fromkeys(("cmake", "gmake", "make", "ninja"), "make"),
    **dict.fromkeys(("gradle", "gradlew"), "gradle"),
    **dict.fromkeys(("mvn", "mvnw"), "maven"),
}

REPORTS = {"biome", "cc", "diagnostics", "eslint", "pyright", "ruff", "shellcheck"}

# Behind these, as behind a script, further tools are recognised from their output.
RUNS_OTHER_TOOLS = {"ctest", "make"}

# Text that makes a presenter worth trying. The presenter itself checks the whole grammar.
MARKS = {
    "pytest": (" passed in ", " failed in ", " passed, ", " failed, ", " test session starts "),
    "unittest": ("-\nRan ",),
    "cargo-test": ("\ntest result: ",),
    "nextest": (" tests run: ",),
    "go-test": ("=== RUN ",),
    "jest": ("\nTest Suites: ",),
    "vitest": (" Test Files  ",),
    "mocha": (" passing (",),
    "node-test": ("\nℹ tests ",),
    "tap": ("TAP version ",),
    "rspec": (" examples, ",),
    "minitest": (" assertions, ",),
    "ctest": ("% tests passed",),
    "gtest": ("[==========] ",),
    "maven": ("] BUILD ",),
    "gradle": (" actionable task",),
    "make": ("] Building ", "] Built target "),
    "cargo": ("target(s) in ", "error: could not compile"),
    "ruff": ("\nFound ",),
    "eslint": ("\n✖ ",),
    "pyright": (" informations", " notes\n"),
    "shellcheck": ("^ SC", "^-- SC"),
    "cc": (": error: ", ": warning: "),
    "diagnostics": ("): error TS", " - error TS"),
}
TRACE_MARKS = ('  File "', "  at ", "\tat ", "\ngoroutine ", " ❯ ", ":in ", "(node:")

# These run whatever the project defines, so they are finite only for targets like the ones below.
TASK_RUNNERS = {"gmake", "gradle", "gradlew", "make", "mvn", "mvnw", "ninja", "rake"}
SCRIPT_RUNNERS = {"bun", "npm", "pnpm", "yarn"}
FINITE_TARGETS = {"all", "build", "check", "compile", "lint", "t", "test", "tests", "typecheck"}
FINITE_TARGETS |= {"assemble", "package", "verify"}
ENDLESS_TARGETS = {"debug", "dev", "live", "run", "serve", "server", "start", "ui", "watch"}

# Flags and words that make a finite command wait for changes or for a person.
ENDLESS_FLAGS = ("--watch", "--inspect", "--pdb", "--looponfail", "--debug-jvm", "--continuous")
ENDLESS_WORDS = {
    "go": {"-fuzz"},
    "gradle": {"-t"},
    "gradlew": {"-t"},
    "mocha": {"-w", "inspect"},
    "py.test": {"-f", "--trace"},
    "pyright": {"-w"},
    "pytest": {"-f", "--trace"},
    "rubocop": {"--lsp"},
    "ruff": {"-w"},
    "tsc": {"-w"},
    "vitest": {"-w", "--ui", "dev", "watch"},
    **{runner: {"-w", "--ui"} for runner in ("bun", "yarn")},
}

VALUE_OPTIONS = {
    "cargo": {"--color", "--config", "-C", "-Z"},
    "go": {"-C"},
    "npm": {"--prefix", "--workspace", "-w"},
    "pnpm": {"--dir", "--filter", "-C", "-F"},
    "yarn": {"--cwd"},
    **{make: {"--directory", "--file", "-C", "-I", "-f"} for make in ("make", "gmake", "ninja")},
    **{maven: {"--file", "-P", "-T", "-f", "-pl"} for maven in ("mvn", "mvnw")},
    **{gradle: {"--tests", "-p", "-x"} for gradle in ("gradle", "gradlew")},
}
