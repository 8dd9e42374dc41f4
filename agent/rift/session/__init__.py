"""One conversation as every host sees it: commands in, events and requests out."""

from rift.session import updates
from rift.session.completion import Completion
from rift.session.core import Session
from rift.session.stops import why_stopped
from rift.session.updates import Snapshot, Status, Work

__all__ = ["Completion", "Session", "Snapshot", "Status", "Work", "updates", "why_stopped"]
