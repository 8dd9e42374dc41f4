"""What a request's own words say, so that the model is asked only what they leave open."""

import os
import re

from rift.extensions.guide.project import Project

IS_QUESTION = re.compile(r"(?i)\?\s*$|^\s*(what|which|where|why|how|who|when|explain|describe)\b")
ABOUT_TESTS = re.compile(r"(?i)test|\bfail|\bcheck|\bspecs?\b")
TESTS_FAIL = re.compile(r"(?is)\A(?=.*(test|check|spec))(?=.*\b(fail|pass|error|broken|red\b))")
WANTS_TESTS = re.compile(r"(?i)\b(add|write|create|update)\b[^.]{0,30}\btests?\b")
REMOVES = re.compile(r"(?i)\b(remove|delete|drop|rename|move|merge|inline|replace|split)\b")
EVERYWHERE = re.compile(
    r"(?i)\b(everywhere|(all|every|both|each) (\w+ )?(files?|places?|callers?))\b"
)
_RENAMES = re.compile(r"(?i)\brenam|\bname\b|\bcall(ed)?\b")
ORDERS_CHANGE = re.compile(
    r"(?i)(^|[.!:;]\s|\band |\bplease |\b(can|could) you )"
    r"(fix|add|make|change|set|create|implement|update|rename|raise|lower|increase|replace)\b"
)
_PATH = re.compile(r"(?<![\w./-])(?:\w[\w.-]*/)*\w[\w-]*(?:\.[\w-]+)*\.([a-z]{1,4})(?![\w(/-])")
_FILE_TYPES = (
    *("py", "js", "mjs", "ts", "jsx", "tsx", "c", "h", "cpp", "go", "rs", "rb", "java", "sh"),
    *("md", "txt", "json", "toml", "yaml", "yml", "ini", "cfg", "csv", "html", "css", "sql"),
)


def possible_kinds(request: str, *, can_edit: bool, can_run: bool) -> list[str]:
    orders_change = can_edit and ORDERS_CHANGE.search(request)
    kinds = [] if orders_change else ["question"]
    if can_edit and (orders_change or not IS_QUESTION.match(request)):
        kinds.append("edit")
        if _RENAMES.search(request):
            kinds.append("rename")
    if can_run and not orders_change:
        kinds.append("command")
    return kinds


def files_to_create(request: str, project: Project, cwd: str) -> list[str]:
    """Paths in the request that do not exist, here or in another folder."""
    return [
        found[0]
        for found in _PATH.finditer(request)
        if found[1] in _FILE_TYPES
        and not os.path.exists(os.path.join(cwd, found[0]))
        and ("/" in found[0] or not project.named_in(found[0]))
        and found[0].lower() != "node.js"
    ]
