"""Jobs: pure generators of `Update`s, which the worker and the command line both run."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Increment(ABC, Generic[T]):
    """Only what is new in a growing result, so that the whole need not cross the pipe again."""

    @abstractmethod
    def added_to(self, result: T) -> T:
        """A new result object; views notice a change by identity. It may share the old one's arrays."""


@dataclass(frozen=True)
class Update(Generic[T]):
    """A whole result, an increment to the last one, or (with no value) only progress."""

    value: T | Increment[T] | None = None
    progress: float = 1.0

    def applied_to(self, result: Any) -> Any:
        if isinstance(self.value, Increment):
            return self.value.added_to(result)
        return result if self.value is None else self.value


@dataclass(frozen=True)
class Job(Generic[T]):
    """A generator and its inputs, which must pickle and compare with `==`. Equal jobs give equal results."""

    name: str
    function: str
    inputs: dict[str, Any]

    def updates(self) -> Iterator[Update[T]]:
        yield from resolve_name(self.function)(**self.inputs)

    def result(self) -> T:
        return drain(self.updates())


@dataclass
class JobHandle(Generic[T]):
    """A scene calls it to make a job, and a view asks for the result with it."""

    name: str
    function: str  # As "module:function", so that the window does not load Numba.

    def __call__(self, **inputs: Any) -> Job[T]:
        return Job(self.name, self.function, inputs)


def by_name(*jobs: Job[Any]) -> dict[str, Job[Any]]:
    return {job.name: job for job in jobs}


def drain(updates: Iterator[Update[T]]) -> T:
    """Run a job to its end."""
    result: Any = None
    for update in updates:
        result = update.applied_to(result)
    return result


def stage(updates: Iterator[Update[T]], start: float, end: float) -> Generator[Update[Any], None, T]:
    """Run one job as a part of another: `result = yield from stage(other(...), 0, 0.5)`."""
    result: Any = None
    for update in updates:
        result = update.applied_to(result)
        yield Update(progress=start + (end - start) * update.progress)
    return result
