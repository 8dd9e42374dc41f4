"""Divide the output of a compound shell line among the commands that wrote it."""

from sift.codecs.segments import split_after
from sift.presenters import echoes
from sift.presenters.echoes import Echo
from sift.presenters.routing import Route
from sift.presenters.shell_lines import mixed


class Piece:
    """A stretch of the output, and how to treat it. An echoed line has no route."""

    __slots__ = ("route", "text")

    def __init__(self, lines: list[str], route: Route | None) -> None:
        self.text = "".join(lines)
        self.route = route


def split(text: str, parts: list[Route | Echo]) -> list[Piece]:
    """The output in pieces, divided at each echoed line whose place is certain."""
    lines = split_after(text, "\n")
    places = echoes.places(lines, parts)
    pieces: list[Piece] = []
    routes: list[Route] = []
    done = 0
    for number, part in enumerate(parts):
        if isinstance(part, Route):
            routes.append(part)
        elif (at := places.get(number, -1)) >= done:
            pieces += _shared_out(lines[done:at], routes)
            pieces.append(Piece([lines[at]], None))
            routes = []
            done = at + 1
    pieces += _shared_out(lines[done:], routes)
    return [piece for piece in pieces if piece.text]


def _shared_out(lines: list[str], routes: list[Route]) -> list[Piece]:
    return [Piece(lines, routes[0] if len(routes) == 1 else mixed(routes))]
