"""The work that waits for its turn. Its caller holds the Session's lock."""

from rift.runtime.streams import Sink
from rift.session.tasks import Task
from rift.session.updates import QueueChanged, Work


class Backlog:
    def __init__(self, publish: Sink) -> None:
        self.announced: tuple[Work, ...] = ()  # What subscribers know to be waiting.
        self._tasks: list[Task] = []
        self._publish = publish

    def __len__(self) -> int:
        return len(self._tasks)

    def add(self, task: Task) -> None:
        self._tasks.append(task)

    def announce(self) -> None:
        """Tell the subscribers what waits, if that has changed."""
        waiting = tuple(task.work for task in self._tasks)
        if waiting != self.announced:
            self.announced = waiting
            self._publish(QueueChanged(waiting))

    def take_next(self) -> Task | None:
        """The oldest. Steering that a turn ended too soon to take goes first."""
        urgent = [task for task in self._tasks if task.work.steer] or self._tasks
        if not urgent:
            return None
        task = urgent[0]
        self._tasks.remove(task)
        return task

    def take_steering(self) -> list[Work]:
        return self._take([task for task in self._tasks if task.work.steer])

    def take_newest(self, id: int | None) -> Work | None:
        """The newest of all, or the one with this id."""
        found = [task for task in self._tasks if id in (None, task.work.id)]
        return self._take(found[-1:])[0] if found else None

    def take_all(self) -> list[Work]:
        return self._take(self._tasks)

    def _take(self, tasks: list[Task]) -> list[Work]:
        self._tasks = [task for task in self._tasks if task not in tasks]
        self.announce()
        return [task.work for task in tasks]
