"""What a manifest holds, however it was read."""

from __future__ import annotations

from ._typing import NamedTuple

FILE_NAME = "renames.toml"
KINDS = ("module", "name", "member", "parameter", "value", "call", "removal", "symbol")  # in order of application
MANUAL = "manual"
ANY_FUNCTION = ".*"  # ends an `of` that stands for all the functions of a package, or methods of a class
MISSING = "missing"  # the kind that findings give a name which is gone and has no entry
#: The module beside a manifest that holds its entries as Python, and the version of that module's layout.
COMPILED_NAME, COMPILED_FORMAT = "_erstwhile_renames", 1


class Entry(NamedTuple):
    """One rename. Paths are dotted; where the manifest wrote `module:attribute`, `*_module` keeps the module."""

    kind: str
    old: str
    since: str
    package: str
    new: str = ""
    of: str = ""
    removed: str = ""
    reused: str = ""
    reason: str = ""
    unsafe: str = ""
    alias: bool | str = True
    ambiguous: bool = False
    parameter: str = ""
    position: int | None = None
    parameters: str | None = None
    advice: str = ""
    keyword: bool = False
    old_module: str = ""
    new_module: str = ""
    of_module: str = ""
    category: str = ""
    distinct: bool = False
    quiet: bool = False
    receiver: tuple[str, ...] = ()
    when: tuple[tuple[str, str], ...] = ()
    values: tuple[tuple[str, str], ...] = ()
    drop: bool | tuple[str, ...] = False
    part: bool = False
    literal: bool = False
    star: bool = False
    header: str = ""
    setting: str = ""
    through: tuple[str, ...] = ()
    made_by: tuple[str, ...] = ()
    near: tuple[str, ...] = ()
    lacks: str = ""
    each: str = ""
    unless: tuple[str, ...] = ()
    needs: str = ""
    kept_by: tuple[str, ...] = ()
    result: tuple[tuple[str, str], ...] = ()
    attributes_of: tuple[str, ...] = ()
    called_as: str | None = None
    key: str = ""
    repeats: int = 0
    successors: tuple[str, ...] = ()

    @property
    def places(self) -> slice:
        """The positional arguments that are given for `parameter`."""
        if self.position is None:
            return slice(0, 0)
        return slice(self.position, None, self.repeats) if self.repeats else slice(self.position, self.position + 1)

    @property
    def subject(self) -> str:
        """The old spelling in full, as warnings and findings show it."""
        return self._spell(self.old) if self.of else self.old

    @property
    def subject_as_called(self) -> str:
        """With its old parameters, where the entry has them."""
        return self.subject if self.parameters is None else f"{self.subject}({' '.join(self.parameters.split())})"

    @property
    def label(self) -> str:
        """Unique in a manifest, where one function may have an entry for each form of call."""
        if self.called_as is not None:
            return f"{self.subject}, called with ({self.called_as})"
        if self.successors:
            return f"{self.subject}, as an override"
        if self.key:
            return f"{self.subject} by {self.key}"
        if self.when:
            return f"{self.subject_as_called} with {', '.join(f'{name}={test}' for name, test in self.when)}"
        return f"{self.subject}(by position)" if self.position is not None and not self.parameter else self.subject

    @property
    def needs_evidence(self) -> bool:
        """Whether a receiver of unknown type is no finding, unless the code around it points to the library."""
        return self.quiet and self.ambiguous

    @property
    def is_data(self) -> bool:
        """Whether the old name is a key, a setting, a string or a user's method: nothing of the library's."""
        return bool(self.setting or self.made_by) or self.is_override or self.of.endswith(ANY_FUNCTION)

    @property
    def is_override(self) -> bool:
        """Whether it is about a method that users write for the library."""
        return self.called_as is not None or bool(self.successors)

    @property
    def is_form(self) -> bool:
        """Whether it is data, or about one way to call a function."""
        if self.is_data:
            return True
        if self.parameter:
            return self.part or self.literal or bool(self.unless) or self.needs_evidence or self.kind == "removal"
        return bool(self.when) or self.position is not None

    @property
    def function(self) -> str:
        """The function or method that a form is about."""
        return self.of if self.parameter else self.subject

    @property
    def removes_form(self) -> bool:
        """Whether the name stays, and only the calls that fit `parameters` are removed."""
        return self.kind == "removal" and self.parameters is not None

    @property
    def has_shim(self) -> bool:
        """A name that came back, or that stays, is left as the library has it."""
        return (
            self.alias is True
            and not (self.reused or self.removes_form or self.is_form or self.values)
            and self.kind != "symbol"
        )

    @property
    def is_removal(self) -> bool:
        """Whether there is only advice, and no new name."""
        return self.kind == "removal" or (self.kind == "symbol" and not self.new)

    @property
    def is_manual(self) -> bool:
        """Whether the library keeps the old name by hand."""
        return self.alias == MANUAL

    @property
    def has_ended(self) -> bool:
        """Whether the old name is gone, and the error for it should give the new one."""
        return self.alias is False and not self.reused and self.kind in ("module", "name", "member", "call")

    @property
    def replacement(self) -> str:
        """The new spelling in full; empty for a removal."""
        return self.new if self.kind in ("call", "removal") or not self.of else self._spell(self.new)

    def _spell(self, name: str) -> str:
        if self.kind == "symbol":
            return name and f"{self.of}::{name}"
        if self.setting == "key":
            return f"{self.of}[{name!r}]"
        if self.parameter:
            return f"{self.of}({self.parameter}={name!r})"
        if self.kind == "parameter" or self.keyword:
            return f"{self.of}({name}=)"
        return f"{self.of}.{name}" if self.of else name


class Manifest(NamedTuple):
    """The usable entries of one file, and a message for each part of it that is not usable."""

    path: str
    package: str
    entries: tuple[Entry, ...]
    problems: tuple[str, ...] = ()
    symbols: tuple[Entry, ...] = ()  # the names in C, which are none of `entries`
    oldest: tuple[tuple[str, str], ...] = ()  # for each package, the first release that the entries cover


def checksum(data: bytes) -> int:
    """Ties a compiled manifest to its source, whichever line endings a checkout has. It needs no import."""
    return int.from_bytes(data.replace(b"\r\n", b"\n"), "big") % (2**64 - 59)
