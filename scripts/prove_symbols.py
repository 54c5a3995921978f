#!/usr/bin/env python3
"""Check the packs' names in C and Cython by compiling against the headers of published releases, which this fetches.

An old name is in the last release before its `removed` and in none after. A new name is in every release from its
`since`, and there it is what the old one was: the same expansion, or the same type and value, unless the entry is
`unsafe`. Needs g++, and Python 3.8 to 3.13 with their headers. Exits with 1 if a release contradicts an entry.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pack_proof.releases import find_interpreters
from packaging.version import Version

from erstwhile._manifest import SYMBOL_PACKS, Entry, load_symbols

PYTHONS = ("3.8", "3.9", "3.10", "3.11", "3.12", "3.13")
NUMPYS = {"1.19.5": "3.8", "1.24.4": "3.11", "1.25.2": "3.11", "1.26.4": "3.12", "2.0.2": "3.12", "2.2.6": "3.12"}
NUMPYS |= {"2.3.5": "3.13", "2.5.5": "3.13"}
CUDAS = {
    "11.8": ("nvidia-cuda-runtime-cu11==11.8.89", "nvidia-cuda-nvcc-cu11==11.8.89"),
    "12.0": ("nvidia-cuda-runtime-cu12==12.0.146", "nvidia-cuda-nvcc-cu12==12.0.140"),
    "12.9": ("nvidia-cuda-runtime-cu12==12.9.79", "nvidia-cuda-nvcc-cu12==12.9.86"),
    "13.0": ("nvidia-cuda-runtime==13.0.96", "nvidia-cuda-crt==13.0.88"),
}
PLATFORMS = ("manylinux1", "manylinux2010", "manylinux2014", "manylinux_2_28")
PRELUDES = {
    "python": "#include <Python.h>",
    "numpy": "#include <Python.h>\n#include <numpy/arrayobject.h>\n#include <numpy/npy_math.h>\n"
    "#if __has_include(<numpy/npy_interrupt.h>)\n#include <numpy/npy_interrupt.h>\n#endif",
    "cuda": "#include <cuda_runtime_api.h>",
}
# Each name gets one line, so that the compiler's errors say which names it does not know.
DESCRIBER = """
#include <cstdio>
#include <type_traits>
#include <typeinfo>
#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
template <class T> int arity(T *) { return -1; }
template <class R, class... A> int arity(R (*)(A...)) { return sizeof...(A); }
#line 1 "probes"
"""


@dataclass(frozen=True)
class Release:
    version: Version
    folders: tuple[Path, ...]


@dataclass(frozen=True)
class Meaning:
    """What a name is in one release. A part is empty where the name has none."""

    expansion: str
    type: str
    value: str
    arity: str

    def agrees_with(self, old: Meaning, name: str) -> bool:
        if old.expansion in (self.expansion, name) or (old.value and old.value == self.value):
            return True
        if old.type and self.type:
            return old.type == self.type and old.value == self.value
        return bool(old.arity) and old.arity == self.arity  # a macro with parameters, which has no type


def fetched(requirements: Sequence[str], python: str, cache: Path) -> Path:
    folder = cache / re.sub(r"[^\w.]+", "-", requirements[0])
    if not folder.exists():
        with tempfile.TemporaryDirectory() as wheels:
            platforms = [f"--platform={name}_x86_64" for name in PLATFORMS]
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", *platforms]
            subprocess.run([*pip, f"--python-version={python}", "--dest", wheels, *requirements], check=True)
            for wheel in Path(wheels).iterdir():
                shutil.unpack_archive(wheel, folder, "zip")
    return folder


def releases_of(pack: str, headers: dict[str, Path], cache: Path) -> Iterator[Release]:
    if pack == "python":
        yield from (Release(Version(version), (headers[version],)) for version in PYTHONS)
    for version, python in NUMPYS.items() if pack == "numpy" else ():
        folder = fetched([f"numpy=={version}"], python, cache) / "numpy"
        yield Release(Version(version), (folder, *folder.glob("*core/include"), headers[python]))
    for version, requirements in CUDAS.items() if pack == "cuda" else ():
        yield Release(Version(version), tuple(fetched(requirements, "3.12", cache).glob("nvidia/*/include")))


def meanings(pack: str, release: Release, names: Sequence[str]) -> dict[str, Meaning]:
    """For the names that the release has."""
    compiler = ["g++", "-xc++", "-w", "-DNO_IMPORT_ARRAY", "-fmax-errors=0"]
    compiler += [f"-I{folder}" for folder in release.folders]
    listing = subprocess.run([*compiler, "-dM", "-E", "-"], input=PRELUDES[pack], capture_output=True, text=True)
    listing.check_returncode()
    macros = dict(re.findall(r"^#define (\w+)(\(.*?\))?", listing.stdout, re.M))
    probes = {}
    for name in names:
        count = macros[name].count(",") + 1 if macros.get(name) else 0
        called = f"{name}({', '.join('abcdefgh'[:count])})" if count else name
        probes[name, "expansion"] = ("%s", f"EXPANDED({called})") if name in macros else None
        probes[name, "type"] = None if count else ("%s", f"typeid({'&' * ('::' in name)}{name}).name()")
        probes[name, "value"] = ("%lld", f"std::integral_constant<long long, {name}>::value")
        probes[name, "arity"] = ("%d", str(count) if count else f"arity((decltype(&{name}))0)")
    printed = _printed(compiler, PRELUDES[pack], {key: probe for key, probe in probes.items() if probe})
    parts = ("expansion", "type", "value", "arity")
    found = {name: Meaning(*(printed.get((name, part), "") for part in parts)) for name in names}
    return {name: meaning for name, meaning in found.items() if meaning.type or name in macros}


def _printed(compiler: list[str], prelude: str, probes: dict[tuple[str, str], tuple[str, str]]) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        while True:
            lines = [f'int _{at} = printf("{form}\\n", {code});' for at, (form, code) in enumerate(probes.values())]
            source = prelude + DESCRIBER + "\n".join(lines) + "\nint main() {}"
            done = subprocess.run(
                [*compiler, "-o", f"{scratch}/probe", "-"], input=source, capture_output=True, text=True
            )
            if not done.returncode:
                output = subprocess.run([f"{scratch}/probe"], capture_output=True, text=True, check=True).stdout
                return dict(zip(probes, output.splitlines(), strict=True))
            if not (bad := {int(line) - 1 for line in re.findall(r"^probes:(\d+):\d+: ", done.stderr, re.M)}):
                sys.exit(f"error: the headers do not compile:\n{done.stderr[-2000:]}")
            probes = {key: probe for at, (key, probe) in enumerate(probes.items()) if at not in bad}


def in_c(name: str, release: Release) -> str:
    """A type of numpy.pxd is proved as the C type that it stands for there."""
    if not name.startswith("numpy."):
        return name
    declarations = (release.folders[0] / "__init__.cython-30.pxd").read_text()
    typedef = re.search(rf"^ctypedef (\w+) +{name.removeprefix('numpy.')}$", declarations, re.M)
    return typedef[1] if typedef else "is_not_declared"


def faults(entry: Entry, known: dict[Version, dict[str, Meaning]]) -> Iterator[str]:
    before = [version for version in known if not entry.removed or version < Version(entry.removed)]
    if not before or entry.subject not in known[before[-1]]:
        yield "the last release before `removed` lacks the old name"
        return
    for version, names in known.items():
        if version not in before and entry.subject in names:
            yield f"{version} still has the old name"
        if entry.new and version >= Version(entry.since):
            then = names if entry.subject in names else known[before[-1]]
            old = then.get(then[entry.subject].expansion, then[entry.subject])  # it may be an alias of an alias
            if entry.replacement not in names:
                yield f"{version} lacks the new name"
            elif not entry.unsafe and version <= min(known.keys() - before, default=version):
                if not names[entry.replacement].agrees_with(old, entry.new):
                    yield f"in {version} the new name is {names[entry.replacement]}, and the old one was {old}"


def prove(pack: str, headers: dict[str, Path], cache: Path) -> bool:
    manifest = load_symbols(pack)
    entries = [*manifest.symbols, *manifest.entries]
    names = sorted({name for entry in entries for name in (entry.subject, entry.replacement) if name})
    known = {}
    for release in releases_of(pack, headers, cache):
        found = meanings(pack, release, sorted({in_c(name, release) for name in names}))
        known[release.version] = {name: found[it] for name in names if (it := in_c(name, release)) in found}
    wrong = {entry: found for entry in entries if (found := list(faults(entry, known)))}
    for entry, found in wrong.items():
        print(f"{pack}: FAULT {entry.subject}: {'; '.join(found)}")
    print(f"{pack}: {len(entries) - len(wrong)} of {len(entries)} entries proved against {len(known)} releases")
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packs", nargs="*", metavar="PACK", help=f"of {', '.join(SYMBOL_PACKS)}; default: all")
    parser.add_argument("--python", action="append", default=[], help="an interpreter besides those on PATH")
    parser.add_argument("--cache", type=Path, help="keep the fetched releases here for the next run")
    options = parser.parse_args()
    if unknown := set(options.packs) - set(SYMBOL_PACKS):
        parser.error(f"no such pack: {', '.join(sorted(unknown))}")
    interpreters = find_interpreters(options.python)
    if options.packs != ["cuda"] and (missing := [version for version in PYTHONS if version not in interpreters]):
        parser.error(f"put Python {', '.join(missing)} on PATH, or name them with --python")
    ask = ["-c", "import sysconfig; print(sysconfig.get_path('include'))"]
    headers = {it: Path(subprocess.check_output([path, *ask], text=True).strip()) for it, path in interpreters.items()}
    with tempfile.TemporaryDirectory() as scratch:
        results = [prove(pack, headers, options.cache or Path(scratch)) for pack in options.packs or SYMBOL_PACKS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
