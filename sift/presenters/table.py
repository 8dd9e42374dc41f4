"""The routing table: which commands end on their own, and which presenter reads each."""

# A command, with its subcommand where it has one. Being listed marks it as finite.
COMMANDS: dict[str, str | None] = {
    "cargo t": "cargo-test",
    "cargo test": "cargo-test",
    "git status": "git-status",
    # Test runners
    "cargo nextest": None,
    "ctest": None,
    "go test": None,
    "jest": None,
    "mocha": None,
    "node --test": None,
    "py.test": None,
    "pytest": None,
    "rspec": None,
    "unittest": None,
    "vitest": None,
    # Linters and type checkers
    "biome check": None,
    "biome ci": None,
    "biome lint": None,
    "cargo clippy": None,
    "eslint": None,
    "flake8": None,
    "go vet": None,
    "golangci-lint": None,
    "mypy": None,
    "pylint": None,
    "pyright": None,
    "rubocop": None,
    "ruff check": None,
    "ruff format": None,
    "shellcheck": None,
    "tsc": None,
    # Builds
    "c++": None,
    "cargo b": None,
    "cargo build": None,
    "cargo c": None,
    "cargo check": None,
    "cc": None,
    "clang": None,
    "clang++": None,
    "cmake --build": None,
    "g++": None,
    "gcc": None,
    "go build": None,
    "javac": None,
    "rustc": None,
    # git queries
    "git blame": None,
    "git branch": None,
    "git diff": None,
    "git grep": None,
    "git log": None,
    "git ls-files": None,
    "git reflog": None,
    "git shortlog": None,
    "git show": None,
}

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

# Options that take a value and may come before the subcommand or target.
VALUE_OPTIONS = {
    "cargo": {"--color", "--config", "-C", "-Z"},
    "git": {"--git-dir", "--namespace", "--work-tree", "-C", "-c"},
    "go": {"-C"},
    "npm": {"--prefix", "--workspace", "-w"},
    "pnpm": {"--dir", "--filter", "-C", "-F"},
    "yarn": {"--cwd"},
    **{make: {"--directory", "--file", "-C", "-I", "-f"} for make in ("make", "gmake", "ninja")},
    **{maven: {"--file", "-P", "-T", "-f", "-pl"} for maven in ("mvn", "mvnw")},
    **{gradle: {"--tests", "-p", "-x"} for gradle in ("gradle", "gradlew")},
}
