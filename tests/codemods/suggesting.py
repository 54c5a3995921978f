"""Runs `erstwhile suggest` on two small releases."""

import re

from erstwhile._manifest import load

TOTAL = "    total = 0\n    for item in items:\n        total += item.price * item.count\n    return round(total, 2)\n"
WARN = "warnings.warn('renamed', DeprecationWarning)"


def suggest(project, old, new):
    """Takes each release as the text of lib/__init__.py, or as files in lib/. Gives the sure and doubtful pairs."""
    for folder, files in (("old", old), ("new", new)):
        files = {"__init__.py": files} if isinstance(files, str) else {"__init__.py": "", **files}
        project.write({f"{folder}/lib/{name}": text for name, text in files.items()})
    result = project.run("suggest", "old", "new", "--since", "2.0")
    assert result.code == 0, result.err
    uncommented = re.sub(r"^# (\[\[|\w+ = )", r"\1", result.out, flags=re.MULTILINE)
    project.write({"sure.toml": result.out, "all.toml": uncommented})
    sure, every = (
        {f"{each.subject} > {each.replacement}".replace("lib.", "") for each in load(project.root / name).entries}
        for name in ("sure.toml", "all.toml")
    )
    return sure, every - sure
