"""The routing table's rows for git, searches, listings, packages and tables."""

FINITE: dict[str, str | None] = {
    **dict.fromkeys(("git diff", "git log", "git show"), "git-log"),
    **dict.fromkeys(("git reflog", "git shortlog"), None),
    "git blame": "git-blame",
    "git branch": "git-branch",
    "git grep": "search",
    "git ls-files": "paths",
    "git status": "git-status",
}

OTHERS: dict[str, str] = {
    **dict.fromkeys(("git cherry-pick", "git commit", "git fetch", "git merge"), "git-merge"),
    **dict.fromkeys(("git clone", "git pull", "git push", "git rebase"), "git-merge"),
    **dict.fromkeys(("ag", "egrep", "fgrep", "grep", "rg"), "search"),
    **dict.fromkeys(("fd", "fdfind", "find"), "paths"),
    **dict.fromkeys(("du", "wc"), "sizes"),
    **dict.fromkeys(("cargo tree", "npm list", "npm ls", "pnpm list", "pnpm ls"), "tree"),
    **dict.fromkeys(("tree", "uv tree"), "tree"),
    "ls": "ls",
    **dict.fromkeys(("pip install", "pip3 install", "uv add", "uv pip", "uv sync"), "pip"),
    **dict.fromkeys(("pip list", "pip3 list"), "pip"),
    **dict.fromkeys(("npm ci", "npm i", "npm install", "pnpm add", "pnpm i"), "npm"),
    "pnpm install": "npm",
    **dict.fromkeys(("df", "docker images", "docker ps", "kubectl get", "kubectl top"), "columns"),
    **dict.fromkeys(("docker compose", "docker container", "docker image", "ps"), "columns"),
    **dict.fromkeys(("gh", "npm outdated", "podman ps"), "columns"),
    **dict.fromkeys(("duckdb", "mysql", "psql", "sqlite3"), "sql"),
}

REPORTS = {"git-branch", "git-log", "git-merge", "git-status"}

VALUE_OPTIONS = {"git": {"--git-dir", "--namespace", "--work-tree", "-C", "-c"}}
