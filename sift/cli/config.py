"""`sift config`."""

import json
import os
from difflib import get_close_matches

import click

from sift import state
from sift.state import config as settings


@click.command(short_help="Show the settings, or create the file.")
@click.option("--create", is_flag=True, help="Write the defaults, unless the file exists.")
@click.option("--path", "only_path", is_flag=True, help="Print where the file is, and no more.")
def config(create: bool, only_path: bool) -> None:
    """Print the settings in force as JSON, or name the fault in config.json."""
    if create:
        click.echo(
            f"{settings.path()} {'created' if _create() else 'exists; left as it is'}", err=True
        )
    if only_path:
        click.echo(settings.path())
        return
    unknown: list[str] = []
    found = settings.load(unknown)
    click.echo(_as_json(found))
    if unknown:
        names = ", ".join(_with_suggestion(key) for key in unknown)
        raise settings.ConfigError(f"{settings.path()}: unknown and ignored: {names}")


def _as_json(found: settings.Config) -> str:
    return json.dumps(vars(found), indent=2)


def _create() -> bool:
    try:
        fd = state.open_private(settings.path(), os.O_WRONLY | os.O_EXCL)
    except FileExistsError:
        return False
    try:
        with open(fd, "w", encoding="utf-8") as file:
            print(_as_json(settings.Config()), file=file)
    except OSError:
        os.remove(settings.path())
        raise
    return True


def _with_suggestion(key: str) -> str:
    close = get_close_matches(key, vars(settings.Config()), n=1)
    return json.dumps(key) + (f' (did you mean "{close[0]}"?)' if close else "")
