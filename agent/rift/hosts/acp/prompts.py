"""From the content blocks of an ACP prompt to what a Session takes."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import url2pathname

from acp import schema

from rift.errors import RiftError
from rift.hosts.calls import shown_path
from rift.hosts.serve.wire import image
from rift.messages import Image


@dataclass
class Prompt:
    text: str = ""
    images: list[Image] = field(default_factory=list)
    attached: str = ""


def read(blocks: Iterable[object], cwd: str) -> Prompt:
    prompt = Prompt()
    for block in blocks:
        match block:
            case schema.TextContentBlock():
                prompt.text += block.text
            case schema.ImageContentBlock():
                prompt.images.append(image(block.mime_type, block.data))
            case schema.ResourceContentBlock():
                prompt.text += f" {_mention(block.uri, cwd)} "
            case schema.EmbeddedResourceContentBlock(resource=schema.TextResourceContents() as it):
                name = _mention(it.uri, cwd).replace('"', "").removeprefix("@")
                prompt.text += f" {name} "
                prompt.attached += f"[{name}]\n{it.text}\n\n"
            case schema.EmbeddedResourceContentBlock(resource=schema.BlobResourceContents() as it):
                prompt.images.append(image(it.mime_type, it.blob))
            case _:
                raise RiftError("rift takes text, images and files, but no audio.")
    prompt.text = prompt.text.strip()
    prompt.attached = prompt.attached.strip()
    return prompt


def _mention(uri: str, cwd: str) -> str:
    """A file's link as `@"path":lines`. Any other stays as it is."""
    parts = urlsplit(uri)
    if parts.scheme != "file":
        return uri
    path = shown_path(url2pathname(parts.path), cwd).replace(os.sep, "/")
    lines = re.fullmatch(r"L(\d+)(?:[-:]L?(\d+))?", parts.fragment)
    return f'@"{path}":{lines[1]}-{lines[2] or lines[1]}' if lines else f'@"{path}"'
