"""What the engine is asked to do."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ._choice import Choice
from ._findings import Proposed, Reply
from ._project.interpreter import Environment
from ._rules.rule import Rule


@dataclass(frozen=True, slots=True)
class Job:
    """All paths are absolute."""

    root: Path
    files: Sequence[Path]  # the files to report on and to change, sorted
    context: Callable[[], Sequence[Path]]  # every file of the project, `files` included; called only when needed
    environment: Environment
    rules: Sequence[Rule]
    unsafe_fixes: bool = False
    evidence: Path | None = None
    writing: bool = False  # the plan will be written, so what it leaves is placed in the rewritten text
    sources: Mapping[Path, bytes] = field(default_factory=dict)  # stands in for the disk, where the file may not exist
    authored: Sequence[Path] = ()  # top-level packages that are the rules' library, whatever else is installed
    reports_missing: bool = False  # also report the names that no rule speaks of and the installed libraries lack
    audit: bool = False  # take no shortcut, and give a verdict for every occurrence of an old word
    # Finds the files that C includes under other suffixes, and those of the build, by name.
    # It tells which lie in the paths that were given.
    others: Callable[[Callable[[str], bool]], Mapping[Path, bool]] = lambda _: {}
    selected: Sequence[Path] = ()  # the files of all the run's jobs
    choice: Choice = field(default_factory=Choice)
    asking: bool = False  # give each doubtful edit a preview
    replies: Mapping[Proposed, Reply] = field(default_factory=dict)
    silencing: bool = False  # rewrite nothing, and suppress every finding
