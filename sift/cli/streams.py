"""Input and output for subcommands, with no changed line ends."""

import sys

import click

from sift.errors import SiftError
from sift.runner.hold import Outlet

FILE = click.Path(allow_dash=True, readable=False)


def read(path: str, limit: int | None = None) -> bytes:
    with click.open_file(path, "rb") as file:
        data: bytes = file.read(-1 if limit is None else limit + 1)
    if limit is not None and len(data) > limit:
        raise SiftError(f"the input is larger than the limit of {limit >> 20} MiB")
    return data


def text(path: str, limit: int) -> str:
    """A document that a person may have saved, without its byte order mark."""
    try:
        return read(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SiftError(f"byte {error.start} of the input is not UTF-8; save it as UTF-8") from None


def write(data: bytes) -> None:
    outlet = Outlet()
    outlet.write(sys.stdout.fileno(), data)
    if fault := outlet.fault():
        raise SiftError(fault)
    if outlet.failed:
        raise outlet.failed.popitem()[1]
