"""Divide the output of a compound shell line among the commands that wrote it."""

from sift.codecs.segments import split_after
from sift.presenters import blocks, echoes
from sift.presenters.echoes import Echo
from sift.presenters.routing import Route
from sift.presenters.shell_lines import mixed

_MAX_BLOCKS = 32  # Each is a search through the lines that are left.


class Piece:
    """A stretch of the output, and how to treat it. An echoed line has no route."""

    __slots__ = ("route", "text")

    def __init__(self, lines: list[str], route: Route | None) -> None:
        self.text = "".join(lines)
        self.route = route


def split(text: str, parts: list[Route | Echo]) -> list[Piece]:
    """The output in pieces, divided at each echoed line whose place is certain, and at blocks."""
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
    """Give each command the block that has its shape, and the others what lies between."""
    if len(routes) == 1:
        return [Piece(lines, routes[0])]
    if len(routes) > _MAX_BLOCKS:
        return [Piece(lines, mixed(routes))]
    pieces = []
    waiting: list[Route] = []  # The commands since the last block, whose output has no known end.
    done = 0
    for route in routes:
        place = blocks.Place(
            is_next=not waiting,
            is_last=route is routes[-1],
            is_beside_file=any(each.files is not None for each in routes if each is not route),
        )
        block = blocks.find(route, lines, done, place)
        if block is None:
            waiting.append(route)
            continue
        pieces.append(Piece(lines[done : block.start], _of_all(waiting, routes)))
        pieces.append(Piece(lines[block.start : block.stop], route))
        waiting = []
        done = block.stop
    return [*pieces, Piece(lines[done:], _of_all(waiting, routes))]


def _of_all(waiting: list[Route], routes: list[Route]) -> Route:
    """The route of lines between blocks. With no command left for them, they may be anyone's."""
    return waiting[0] if len(waiting) == 1 else mixed(waiting or routes)
