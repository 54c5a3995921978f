#!/usr/bin/env python3
"""Check every entry of the built-in packs against published releases, which this installs, and list the public
names that went and have no entry.

Exits with 1 if a release contradicts an entry, or if an entry cannot be checked and the pack's evidence file
(pack_proof/evidence/PACK.toml) does not say why. docs/measurements.md lists what this needs.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from pack_proof.claims import prove
from pack_proof.evidence_file import read_evidence
from pack_proof.losses import find_losses, without_entry
from pack_proof.releases import Laboratory, Unavailable, find_interpreters

from erstwhile._manifest import PACKS, load, pack_names


def prove_pack(name: str, laboratory: Laboratory, verbose: bool) -> bool:
    evidence = read_evidence(name)
    entries = load(Path(PACKS, f"{name}.toml")).entries
    verdicts = prove(entries, evidence, laboratory)
    faults = [f"{key}: the evidence file names no entry" for key in evidence.unused(entries)]
    for verdict in verdicts:
        subject = verdict.entry.label
        faults += [f"{subject}: {fault}" for fault in verdict.faults]
        if verdict.gaps and not verdict.excuse:
            faults += [f"{subject}: not proved: {gap}" for gap in verdict.gaps]
        elif verdict.gaps:
            print(f"{name}: {subject}: not proved: {verdict.excuse}")
        elif verbose and not verdict.faults:
            print(f"{name}: {subject}: {', '.join(verdict.grounds)}")
    for fault in faults:
        print(f"{name}: FAULT {fault}")
    proved = sum(not (verdict.faults or verdict.gaps) for verdict in verdicts)
    print(f"{name}: {proved} of {len(entries)} entries proved against {len(evidence.releases)} releases")
    if evidence.scopes:
        losses = find_losses(evidence, laboratory)
        gap = without_entry(losses, entries)
        for loss in gap:
            print(f"{name}: no entry for {loss}")
        print(f"{name}: {len(gap)} of the {len(losses)} public names, members and keywords that went have no entry")
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packs", nargs="*", metavar="PACK", help="default: all")
    parser.add_argument("--python", action="append", default=[], help="an interpreter besides those on PATH")
    parser.add_argument("--cache", type=Path, help="keep the installed releases here for the next run")
    parser.add_argument("--verbose", action="store_true", help="also say how each entry was proved")
    options = parser.parse_args()
    if unknown := set(options.packs) - set(pack_names()):
        parser.error(f"no such pack: {', '.join(sorted(unknown))}")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            laboratory = Laboratory(find_interpreters(options.python), (options.cache or Path(scratch)).resolve())
            results = [prove_pack(name, laboratory, options.verbose) for name in options.packs or pack_names()]
    except Unavailable as error:
        parser.exit(2, f"error: {error}\n")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
