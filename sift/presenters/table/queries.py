"""The routing table's rows for git, searches, listings, packages and tables."""


def _rows(presenter: str, *commands: str) -> dict[str, str]:
    return dict.fromkeys(commands, presenter)


def _subcommands(presenter: str, programs: str, subcommands: str) -> dict[str, str]:
    return {
        f"{name} {word}": presenter for name in programs.split() for word in subcommands.split()
    }


FINITE: dict[str, str | None] = {
    **_subcommands("git-log", "git", "diff log reflog show"),
    **_subcommands("git-blame", "git", "annotate blame"),
    **_subcommands("git-branch", "git", "branch shortlog"),
    "git grep": "search",
    "git ls-files": "paths",
    "git ls-tree": "paths",
    "git status": "git-status",
}

OTHERS: dict[str, str] = {
    **_subcommands("git-branch", "git", "remote tag"),
    **_subcommands("git-merge", "git", "checkout cherry-pick clean clone commit fetch init merge"),
    **_subcommands("git-merge", "git", "pull push rebase revert stash switch"),
    **_rows("search", "ag", "egrep", "fgrep", "grep", "rg"),
    **_rows("paths", "fd", "fdfind", "find", "locate", "tar"),
    **_rows("sizes", "du", "wc"),
    **_rows("ls", "ls"),
    **_rows("tree", "cargo tree", "pipdeptree", "tree", "uv tree"),
    **_subcommands("tree", "npm pnpm yarn", "list ls"),
    **_subcommands("pip", "pip pip3", "download install list uninstall wheel"),
    **_subcommands("pip", "uv", "add lock pip remove sync"),
    **_subcommands("npm", "npm pnpm", "add audit ci i install remove uninstall update"),
    **_subcommands("npm", "yarn", "add install remove upgrade"),
    **_rows("apt", "apt", "apt-get", "dpkg", "dpkg-query", "rpm"),
    **_subcommands("installs", "cargo", "add fetch generate-lockfile remove update"),
    **_subcommands("installs", "bundle composer gem poetry", "add install require update"),
    **_rows("installs", "bundle list", "go get", "go mod"),
    **_rows("columns", "df", "lsblk", "lscpu", "lsof", "netstat", "ps", "ss", "stat", "top"),
    **_subcommands("columns", "docker podman", "compose container history image images network"),
    **_subcommands("columns", "docker podman", "ps stats system top volume"),
    **_subcommands("columns", "kubectl oc", "api-resources config events get top"),
    **_subcommands("columns", "conda helm mamba micromamba ollama snap", "list ls"),
    **_rows("columns", "npm outdated", "systemctl list-unit-files", "systemctl list-units"),
    **_rows("sql", "duckdb", "mariadb", "mysql", "psql", "sqlite3"),
    **_rows("http", "curl", "wget"),
    **_rows("gh", "gh"),
}

REPORTS = {"git-branch", "git-log", "git-merge", "git-status"}

# Text that makes a presenter worth trying when the command is unknown, or one of several.
MARKS = {
    "git-status": ("\nChanges to be committed:\n", " staged for commit:\n", "\nUntracked files:\n"),
    "git-log": ("\nAuthor: ", "diff --git ", " changed, ", "+\n ", "-\n "),
    "git-blame": ("0) ", "1) ", "4) ", "7) "),
    "ls": ("\n-r", "\ndr"),
    "sizes": (" total\n",),
    "http": ("HTTP/",),
    "gh": ("github.com/", '"databaseId":', '"headRefName":', '"authorAssociation":'),
    "search": tuple(f"{digit}:" for digit in range(10)),
}

VALUE_OPTIONS = {
    "git": {"--git-dir", "--namespace", "--work-tree", "-C", "-c"},
    **{name: {"--context", "--kubeconfig", "--namespace", "-n"} for name in ("helm", "kubectl")},
}
