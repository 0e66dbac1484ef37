"""Systems: functions that say what they read and write, and in what order they run."""

import functools
import graphlib
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, overload
from weakref import WeakKeyDictionary

from course.ecs.access import Access, Run
from course.ecs.components import Component, require_type
from course.ecs.storage import Storage
from course.ecs.terms import listed

SystemFunction = Callable[..., Any]
Types = Iterable[Component]
Names = Iterable["System | str"]


class System:
    """Known by its function's name, so that a re-run cell replaces it. Call it to run it once."""

    def __init__(
        self, function: SystemFunction, reads: Any, writes: Any, after: Any, before: Any
    ) -> None:
        if not callable(function):
            raise TypeError(f"@system goes above a function, but it got {function!r}.")
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.name = str(getattr(function, "__name__", type(function).__name__))
        if self.name == "<lambda>":
            raise TypeError("A system is known by its name, and a lambda has none. Write a def.")
        self.writes = tuple(map(require_type, listed(writes)))
        self.reads = tuple(map(require_type, listed(reads)))
        after, before = listed(after), listed(before)
        self.after, self.before = tuple(map(_name, after)), tuple(map(_name, before))
        self._spelt = {other for other in after + before if isinstance(other, str)}

    def __call__(self, world: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(systems := getattr(world, "systems", None), Systems):
            return systems.run(self, world, *args, **kwargs)
        return self.function(world, *args, **kwargs)  # Another engine's world.

    def __repr__(self) -> str:
        return f"<system {self.name}: reads {list(self.reads)}, writes {list(self.writes)}>"


def _name(system: object) -> str:
    if isinstance(system, System | str):
        return system if isinstance(system, str) else system.name
    raise TypeError(f"Expected a system or its name, but got {system!r}. Put @system above it.")


@overload
def system(function: SystemFunction) -> System: ...
@overload
def system(
    *, reads: Types = (), writes: Types = (), after: Names = (), before: Names = ()
) -> Callable[[SystemFunction], System]: ...
def system(
    function: SystemFunction | None = None,
    *,
    reads: Types = (),
    writes: Types = (),
    after: Names = (),
    before: Names = (),
) -> Any:
    """Make `function(world, dt)` a system. What it writes, it may read too.

    >>> from course.ecs import Disabled
    >>> @system(reads=[Disabled])
    ... def wake(world, dt): ...
    >>> wake
    <system wake: reads [Disabled], writes []>
    """
    make = functools.partial(System, reads=reads, writes=writes, after=after, before=before)
    return make if function is None else make(function)


class Systems:
    """A world's systems. They run as they were added, but for what `after` and `before` demand."""

    def __init__(self, storage: Storage, access: Access) -> None:
        self._storage, self._access = storage, access
        self._added: dict[str, System] = {}
        self._order: list[System] = []
        self.off: set[str] = set()
        self._last_run: WeakKeyDictionary[System, int] = WeakKeyDictionary()
        self._heard_of: set[str] = set()  # Every name that was added, or warned about.

    def add(self, *systems: System) -> None:
        """Add systems. One with the name of an earlier one takes its place, and starts afresh."""
        new: dict[str, System] = {}
        for system in systems:
            if not isinstance(system, System):
                raise TypeError(f"{system!r} is not a system. Put @system(...) above it.")
            if new.get(system.name, system) is not system:
                warnings.warn(
                    f"Two of these systems are named '{system.name}', so only the last is kept. "
                    "Give each function a name of its own.",
                    stacklevel=2,
                )
            new[system.name] = system
        self._arrange(self._added | new)
        self._heard_of.update(new)

    def remove(self, system: System | str) -> None:
        """Take a system out, and forget when it last ran."""
        name = self._known(system)
        self._arrange({key: value for key, value in self._added.items() if key != name})
        self.off.discard(name)

    def enable(self, system: System | str, on: bool = True) -> None:
        """Switch a system on or off. It keeps its place in the order."""
        (self.off.discard if on else self.off.add)(self._known(system))

    def enabled(self, system: System | str) -> bool:
        """Whether `world.update` runs it."""
        return self._known(system) not in self.off

    def run(self, system: System, /, *args: Any, **kwargs: Any) -> Any:
        """Call a system's function once, and hold it to its declaration."""
        access, storage, scheduler = self._access, self._storage, self._storage.scheduler
        scheduler.refuse_in_job()
        outer = access.run, scheduler.implied, storage.lead
        # The jobs that it schedules wait for every earlier job that conflicts with its declaration.
        scheduler.implied = [
            job
            for type_ in ((*system.reads, *system.writes) if scheduler.pending else ())
            for job in access.usage(type_).conflicts(write=type_ in system.writes)
        ]
        since = self._last_run.get(system, 0)
        access.run = Run(system.name, system.reads, system.writes, since)
        storage.clock = started = storage.clock + 1
        storage.lead = 1
        try:
            result = system.function(*args, **kwargs)
            self._last_run[system] = started
            return result
        finally:
            access.run, scheduler.implied, storage.lead = outer
            storage.clock += 1

    def warn_of_unknown_names(self) -> None:
        """Warn, once, of each name in `after` or `before` that no system here has ever had."""
        for system in self._order:
            if not system._spelt <= self._heard_of:
                unknown = sorted(system._spelt - self._heard_of)
                self._heard_of.update(unknown)
                warnings.warn(
                    f"System '{system.name}' names {unknown} in after= or before=, but this world "
                    f"has only {self.order}. Mend the spelling, or add that system.",
                    stacklevel=3,
                )

    @property
    def order(self) -> list[str]:
        """The systems' names, in the order in which they run."""
        return [system.name for system in self._order]

    def __iter__(self) -> Iterator[System]:
        return iter(self._order)

    def __repr__(self) -> str:
        names = [f"{name} (off)" if name in self.off else name for name in self.order]
        return f"<systems: {' -> '.join(names) or 'none'}>"

    def _known(self, system: System | str) -> str:
        if _name(system) not in self._added:
            raise LookupError(f"This world has no system '{_name(system)}'. It has {self.order}.")
        return _name(system)

    def _arrange(self, added: dict[str, System]) -> None:
        """An order that names a system which is not here binds only once that one is added."""
        waits_for = {
            name: [other for other in added if other in system.after or name in added[other].before]
            for name, system in added.items()
        }
        sorter = graphlib.TopologicalSorter(waits_for)
        try:
            sorter.prepare()
        except graphlib.CycleError as error:
            raise ValueError(
                f"These systems must each run before the next: {' -> '.join(error.args[1])}. "
                "Remove one after= or before= to break the cycle."
            ) from None
        order: list[System] = []
        ready: set[str] = set()
        while sorter.is_active():
            ready.update(sorter.get_ready())
            first = next(name for name in added if name in ready)
            ready.remove(first)
            sorter.done(first)
            order.append(added[first])
        for gone in set(self._order).difference(order):
            self._last_run.pop(gone, None)
        self._added, self._order = added, order
