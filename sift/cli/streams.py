"""Bytes in and out for subcommands, with no decoding and no changed line ends."""

import sys

import click

from sift.errors import SiftError
from sift.runner.hold import Outlet

FILE = click.Path(allow_dash=True, readable=False)


def read(path: str) -> bytes:
    with click.open_file(path, "rb") as file:
        data: bytes = file.read()
    return data


def write(data: bytes) -> None:
    outlet = Outlet()
    outlet.write(sys.stdout.fileno(), data)
    if fault := outlet.fault():
        raise SiftError(fault)
    if outlet.failed:
        raise outlet.failed.popitem()[1]
