"""The routing table's rows for test runners, linters and builds."""

FINITE: dict[str, str | None] = {
    # Test runners
    **dict.fromkeys(("cargo t", "cargo test"), "cargo-test"),
    **dict.fromkeys(("py.test", "pytest"), "pytest"),
    **dict.fromkeys(("tap", "tape"), "tap"),
    **dict.fromkeys(("ava", "behave", "cucumber", "deno test", "meson test", "phpunit"), None),
    "playwright test": None,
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
    **dict.fromkeys(("bandit", "deno check", "deno lint", "oxlint", "ty check"), None),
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

# Text that makes a presenter worth trying on any output. With no `argv`, each changes only the
# lines that are its tool's by their own evidence.
MARKS = {
    "pytest": (
        " passed in ",
        " failed in ",
        " passed, ",
        " failed, ",
        " PASSED",
        "%]\n",
        "= FAILURES =",
    ),
    "unittest": ("-\nRan ", ") ... ok\n", " test database for alias "),
    "nextest": (" tests run: ", "   PASS ["),
    "cargo-test": ("test result: ", " ... ok\n"),
    "go-test": ("=== RUN ", "--- PASS: ", "--- FAIL: ", "ok  \t"),
    "jest": ("Test Suites: ", "PASS ", "FAIL "),
    "vitest": (" Test Files  ", " ✓ ", "⎯⎯⎯"),
    "mocha": (" passing (",),
    "runners": (
        *("(pass) ", " pass\n", " ... ok (", " › ", "  ─\n\n", "PHPUnit ", " OK  "),
        *(" pendings, ", "  Scenario", "...Passed\n"),
    ),
    "node-test": ("ℹ tests ", "ms)\n"),
    "tap": ("TAP version ", "\nok ", "  ok ", ". ok\n"),
    "rspec": (" examples, ",),
    "minitest": (" assertions, ", " s = .\n"),
    "ctest": ("% tests passed", "   Passed  "),
    "gtest": ("[==========] ", "[       OK ] "),
    "maven": ("[INFO] BUILD ", "Downloaded from ", ", Time elapsed: "),
    "gradle": (" actionable task", "> Task :", "BUILD FAILED in "),
    "coverage": (" Stmts ", "| % Funcs", "| line % ", "(statements)", " Regions "),
    "make": ("] Building ", "] Built target ", "] Compiling ", "\n  CC  ", "-- Looking for "),
    "cargo": ("target(s) in ", "   Compiling ", "    Checking ", "  Downloaded ", " --> "),
    "ruff": ("--> ",),
    "eslint": ("  error  ", "  warning  ", "  ✖  "),
    "biome": (" ━━━━━",),
    "oxlint": (" `----\n", " ╰────\n"),
    "bandit": (">> Issue: ",),
    "pyright": (" - error: ", " - warning: "),
    "shellcheck": ("^ SC", "^-- SC"),
    "cc": (": error: ", ": warning: ", ": fatal error: ", ": undefined reference to "),
    "diagnostics": (
        " error TS",
        ".go:",
        ".py:",
        ".java:",
        ".rb:",
        " MD0",
        "): error ",
        "): warning ",
    ),
}
TRACE_MARKS = (
    '  File "',
    "  at ",
    "\tat ",
    "\ngoroutine ",
    " ❯ ",
    ":in ",
    "(node:",
    "    #0 0x",
    ".php(",
    "== Memcheck, ",
)

# These run whatever the project defines, so they are finite only for targets like the ones below.
TASK_RUNNERS = {"gmake", "gradle", "gradlew", "make", "mvn", "mvnw", "ninja", "rake"}
SCRIPT_RUNNERS = {"bun", "just", "mise", "npm", "pnpm", "turbo", "yarn"}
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
    "ava": {"-w", "debug"},
    "meson": {"--gdb", "--interactive", "-i"},
    "oxlint": {"--lsp"},
    "playwright": {"--debug", "--ui"},
    "py.test": {"-f", "--trace"},
    "pyright": {"-w"},
    "pytest": {"-f", "--trace"},
    "rubocop": {"--lsp"},
    "ruff": {"-w"},
    "tsc": {"-w"},
    "ty": {"-W"},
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
