"""`@path` in a prompt attaches an image, a short file, or a long one's outline."""

import os
import re
from dataclasses import replace

from rift.errors import Blocked, ToolError
from rift.extensions.common import files, syntax
from rift.messages import Message
from rift.runtime import estimate, seen, textfiles
from rift.runtime.core import Runtime
from rift.runtime.events import BeforePrompt
from rift.runtime.extension import Registrar
from rift.runtime.tools import ToolContext

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]{1,1000})"|(\S{1,1000}))')
_SHORT = 400  # Tokens that cost less than the turn which reading them would take.


def setup(rig: Registrar) -> None:
    rig.on("before_prompt", _attach)


def _attach(event: BeforePrompt, runtime: Runtime) -> Message:
    context, message = ToolContext(runtime, runtime.cancel_flag), event.message
    for word in dict.fromkeys(map("".join, _MENTION.findall(event.text))):
        names = (
            each for each in (word, word.rstrip(".,;:!?)")) if os.path.isfile(context.path(each))
        )
        if not (name := next(names, None)):
            continue
        if not runtime.gate.may_read(context.path(name), runtime):
            runtime.host.notify(f"{name} was not attached: a rule guards it.", "warning")
            continue
        try:
            if picture := files.image(context.path(name)):
                message = replace(message, images=(*message.images, picture))
            else:
                whole = files.existing_text(context, name)
                text = _digest(name, textfiles.readable(whole))
                if text.endswith(textfiles.readable(whole)):  # It counts as a read.
                    records = seen.of_whole(context.path(name), whole)
                    message = replace(message, seen=(*message.seen, *records))
                message = replace(message, attached=f"{message.attached}\n\n{text}".lstrip())
        except (ToolError, OSError) as error:
            raise Blocked(str(error)) from None
    return message


def _digest(name: str, text: str) -> str:
    if len(text) < _SHORT * 9 and estimate.text(text) <= _SHORT:
        return f"[{name}]\n{text}"
    size = text.count("\n") + 1
    if outline := syntax.outline(name, text):
        return f"[Outline of {name}, {size} lines]\n{estimate.clip(outline, 2000)}"
    return f"[The ends of {name}, {size} lines]\n{estimate.clip(text, _SHORT)}"
