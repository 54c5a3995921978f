"""Never a wrong rewrite, never a silent miss, on programs from a grammar. ERSTWHILE_TEST_SEEDS=50 tries more."""

import json

import pytest

from .roundabout_programs import NEW, OLD, program
from .test_properties import SEEDS

PROGRAMS = 60
RUNNER = """
import importlib, json, os, runpy, sys

results, loaded = [], set(sys.modules)
for folder in sys.argv[1:]:
    sys.path[0], seen = folder, []
    importlib.invalidate_caches()
    try:
        runpy.run_path(os.path.join(folder, "main.py"), {"seen": seen})
        results.append(repr(seen))
    except Exception as error:
        results.append(f"failed: {error!r}")
    for module in set(sys.modules) - loaded:
        if module.startswith(("shapes", "part")):
            del sys.modules[module]
print(json.dumps(results))
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_the_result_is_the_same_or_there_is_a_finding(seed, make_project, environment, make_environment):
    old, new = make_environment(OLD, version="1.0"), environment.install(NEW)
    programs = [program(f"{seed} {number}") for number in range(PROGRAMS)]
    projects = [make_project(each.files) for each in programs]

    def results(library):
        return json.loads(library.execute("-c", RUNNER, *(each.root for each in projects), cwd=old.folder).out)

    expected, untouched = results(old), results(new)
    assert not [each for each in expected if each.startswith("failed")], f"the generator is faulty: {expected}"
    reports = [each.run("migrate", "--output-format", "json").json for each in projects]

    faults = []
    for generated, project, was, without, now, report in zip(
        programs, projects, expected, untouched, results(new), reports, strict=True
    ):
        has_worked = generated.is_probe or without == was  # then not even a finding excuses a change
        is_right = now == without if has_worked else now == was or bool(report["findings"])
        if not is_right or report["errors"]:
            texts = (f"--- {path}\n{project.read(path)}" for path in generated.files)
            faults.append(f"=== was {was}, is {now}\n{''.join(texts)}")
    assert not faults, "\n".join(faults)
    assert sum(not report["findings"] for report in reports) > PROGRAMS / 12, "safety is bought by reporting everything"
