"""The `sift` command. It lives outside the package so that it can choose which `sift` loads."""

import os
import sys


def main() -> None:
    # PYTHONPATH and PYTHONDONTWRITEBYTECODE are meant for the user's project, which may have its
    # own `select.py` or `sift/`. The child still inherits both.
    if paths := os.environ.get("PYTHONPATH"):
        theirs = {os.path.abspath(path) for path in paths.split(os.pathsep)}
        theirs.discard(os.path.dirname(os.path.abspath(__file__)))
        standard = os.path.dirname(os.__file__)
        sys.path[:] = [path for path in sys.path if path not in theirs or path == standard]
    sys.dont_write_bytecode = False

    from sift import cli

    cli.main()
