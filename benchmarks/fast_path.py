#!/usr/bin/env python3
"""Compares `erstwhile migrate` with `migrate --audit`, which has no prefilter and no lazy parsing, on published code.

Each manifest renames names that the release itself uses all over. Exits 1 if a finding or an edit differs.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

WHEELS = ["--only-binary", ":all:", "--python-version", "3.8", "--platform", "manylinux1_x86_64"]
# For each release: functions and classes, then (class, member), then (function, keyword).
RENAMES = {
    "scipy==1.7.1": (
        ["scipy.linalg.norm", "scipy.special.gamma", "scipy.sparse.csr_matrix"],
        [("scipy.optimize.OptimizeResult", "nit")],
        [("scipy.optimize.minimize", "jac")],
    ),
    "pandas==1.1.5": (
        ["pandas.isna", "pandas.concat", "pandas.Period"],
        [("pandas.DataFrame", "itertuples")],
        [("pandas.date_range", "closed")],
    ),
    "django==3.2": (
        ["django.urls.reverse", "django.conf.settings", "django.core.exceptions.ValidationError"],
        [("django.forms.Field", "to_python")],
        [("django.utils.http.urlencode", "doseq")],
    ),
}


def manifest(release: str) -> str:
    names, members, keywords = RENAMES[release]
    entries = [("name", f'old = "{old}"\nnew = "{old}_2"') for old in names]
    for kind, pairs in (("member", members), ("parameter", keywords)):
        entries += [(kind, f'of = "{of}"\nold = "{old}"\nnew = "{old}_2"') for of, old in pairs]
    header = f'format = 1\npackage = "{release.partition("==")[0]}"\n'
    return header + "".join(f'[[{kind}]]\n{keys}\nsince = "99"\n' for kind, keys in entries)


def download(release: str, tree: Path) -> None:
    with tempfile.TemporaryDirectory() as wheels:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", wheels]
        subprocess.run([*pip, *WHEELS, release], check=True, capture_output=True)
        shutil.unpack_archive(next(Path(wheels).iterdir()), tree, "zip")
    (tree / "renames.toml").write_text(manifest(release))


def migrate(release: str, tree: Path, *flags: str) -> tuple[dict, dict[Path, bytes]]:
    """The report, and the modules afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(tree, Path(scratch) / "tree"))
        command = [sys.executable, "-m", "erstwhile_codemods", "migrate", "--output-format", "json", *flags]
        command += ["--manifest", "renames.toml", "--target", f"{release.partition('==')[0]}=99"]
        done = subprocess.run(command, cwd=copy, capture_output=True, text=True, check=False)
        if not done.stdout:
            sys.exit(done.stderr)
        return json.loads(done.stdout), {path.relative_to(copy): path.read_bytes() for path in copy.rglob("*.py")}


def compare(release: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        download(release, tree := Path(scratch))
        (fast, fast_files), (plain, plain_files) = migrate(release, tree), migrate(release, tree, "--audit")
    findings = [{json.dumps(each, sort_keys=True) for each in report["findings"]} for report in (fast, plain)]
    differences = [f"only fast: {each}" for each in sorted(findings[0] - findings[1])]
    differences += [f"only plain: {each}" for each in sorted(findings[1] - findings[0])]
    differences += [f"edited differently: {path}" for path in fast_files if fast_files[path] != plain_files[path]]
    counts = f"{len(plain['occurrences'])} occurrences, {len(findings[1])} findings, {len(differences)} differences"
    print(*differences, f"{release}: {counts}", sep="\n", flush=True)
    return not differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="the starts of the releases' names")
    names = tuple(parser.parse_args().names)
    return sum(not compare(release) for release in RENAMES if release.startswith(names)) and 1


if __name__ == "__main__":
    sys.exit(main())
