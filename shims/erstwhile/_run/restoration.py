"""How the shims behave under `erstwhile run`, where the names are someone else's."""

from __future__ import annotations

from sys import _getframe
from types import FrameType

from .._entry import Entry, Manifest
from .._frames import transparent
from .._hooks import ImportHooks
from .._installation import Installation
from .._notice import Notice
from .fallbacks import would_fail


class Restoration(Installation):
    restoring = True

    def __init__(self, manifest: Manifest, hooks: ImportHooks) -> None:
        super().__init__(manifest, hooks)
        self.provided: set[str] = set()  # the modules that are made anew if they are gone

    def expects(self, package: object, name: str) -> bool:
        return name in self.provided or super().expects(package, name)

    def notice(self, entry: Entry) -> Notice:
        return _SparingNotice(entry)

    def skip(self, entry: Entry, cause: object) -> None:
        """A pack covers many releases, so most of its entries do not fit the installed one."""

    def would_fail(self, error: type[Exception], everyday: str = "") -> bool:
        return would_fail(error, everyday)

    def star_gives(self, name: str, importer: FrameType) -> bool:
        """Only to code that reads the name, has no other source for it, and does not test for it."""
        from .bytecode import steps

        if not super().star_gives(name, importer):
            return False
        uses = {step for step in steps(importer.f_code) if step[1] in (name, "NameError")}
        reads = {(operation, name) for operation in ("LOAD_NAME", "LOAD_GLOBAL")}
        return not uses.isdisjoint(reads) and not any(word == "NameError" for _, word in uses)


class _SparingNotice(Notice):
    """Warns once for each line, however often the filters are reset.

    It is for code that its user cannot edit, and whose own tests may count warnings.
    """

    __slots__ = ("_warned",)

    def __init__(self, entry: Entry) -> None:
        super().__init__(entry)
        self.needs_frame = True
        self._warned: set[tuple[str, int | None]] = set()

    @transparent
    def passed(self) -> None:
        if self.entry.kind == "parameter" and not would_fail(TypeError):
            function = self.entry.of.rpartition(".")[2]
            raise TypeError(f"{function}() got an unexpected keyword argument {self.entry.old!r}")
        self.passed_by(_getframe())

    def _emit(self, user: FrameType) -> None:
        if (place := (user.f_code.co_filename, user.f_lineno)) not in self._warned:
            super()._emit(user)  # Under an `error` filter this raises, each time.
            self._warned.add(place)
