"""The build hook that writes the table which `sift/tokens/table.py` reads."""

import base64
import gzip
import shutil
import sys
import tempfile
from array import array
from itertools import accumulate
from pathlib import Path
from typing import Any
from zlib import crc32

import tiktoken
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from sift.tokens import split, table  # noqa: E402


def read_vocabulary() -> list[bytes]:
    with gzip.open(ROOT / "sift/tokens/o200k_base.tiktoken.gz") as file:
        by_rank = {int(rank): base64.b64decode(token) for token, rank in map(bytes.split, file)}
    return [by_rank[rank] for rank in range(table.SIZE)]


def character_classes() -> bytearray:
    """Ask tiktoken's own regex engine, whose Unicode version is not Python's."""
    beyond_ascii = "".join(map(chr, [*range(0x80, 0xD800), *range(0xE000, table.CODE_POINTS)]))
    each_byte = {bytes([byte]): byte for byte in range(256)}
    classes = bytearray(table.CODE_POINTS)
    for stand_in, pattern in split.STAND_INS.items():
        probe = tiktoken.Encoding(
            "probe", pat_str=pattern, mergeable_ranks=each_byte, special_tokens={}
        )
        for match in bytes(probe.encode_ordinary(beyond_ascii)).decode():
            classes[ord(match)] = ord(stand_in)
    return classes


def build() -> bytes:
    tokens = read_vocabulary()
    slots = array("I", bytes(table.STARTS_AT))
    for rank, token in enumerate(tokens):
        slot = crc32(token) % table.SLOTS
        while slots[slot]:
            slot = (slot + 1) % table.SLOTS
        slots[slot] = rank + 1
    starts = array("I", accumulate(map(len, tokens), initial=table.TOKENS_AT))
    return b"".join([slots, starts, character_classes(), *tokens])


class TableHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.mkdtemp()
        path = Path(table.PATH) if version == "editable" else Path(self.scratch, "table")
        path.write_bytes(build())
        if version != "editable":
            build_data["force_include"][str(path)] = Path(table.PATH).relative_to(ROOT).as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)
