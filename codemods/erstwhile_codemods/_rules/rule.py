"""An entry of a manifest, and what the project's versions allow of it."""

from __future__ import annotations

from dataclasses import dataclass

from erstwhile._manifest import Entry


@dataclass(frozen=True, slots=True)
class Hold:
    """Why a new name may not be written yet."""

    bound: str  # such as "requires-python allows 3.8" or "shapes 2.0 is installed"
    flag: str  # such as "--target shapes=3.0"
    is_doubt: bool = False  # the version is not known, so a use is a finding


@dataclass(frozen=True, slots=True)
class Rule:
    """A manifest's entry, weighed against the versions that the project must run on."""

    entry: Entry
    hold: Hold | None = None
    gone: bool = False  # the installed version no longer has the old name
    revived: bool = False  # the old name means one thing in the oldest version allowed and another in the installed one

    @property
    def is_held_back(self) -> bool:
        """Its uses are counted, and are no findings."""
        return bool(self.hold and not (self.gone or self.hold.is_doubt))
