"""What must hold for any program. ERSTWHILE_TEST_SEEDS=50 tries more of them."""

import json
import os
import random

import pytest

from .generated_programs import programs
from .test_cases import LIBRARY

SEEDS = range(int(os.environ.get("ERSTWHILE_TEST_SEEDS", "1")))
# Each program gets the library afresh, so that none relies on a submodule that another has loaded.
RUNNER = """
import doctest, json, runpy, sys

def finish(coroutine):
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value

def run_examples(function, names):
    for example in doctest.DocTestParser().get_examples(function.__doc__):
        exec(example.source, names)

results, loaded = {}, set(sys.modules)
for name in sys.argv[1:]:
    seen, documented = [], []
    try:
        names = runpy.run_path(f"{name}.py", {"seen": seen, "finish": finish, "documented": documented})
        for function in documented:
            run_examples(function, dict(names))
        results[name] = repr(seen)
    except Exception as error:
        results[name] = f"failed: {error!r}"
    for module in set(sys.modules) - loaded:
        if module.startswith(("shapes", "sketch", "drawing")):
            del sys.modules[module]
print(json.dumps(results))
"""


def behaviour(environment, project, generated):
    result = environment.execute("-c", RUNNER, *(program.name for program in generated), cwd=project.root)
    return json.loads(result.out)


def write(project, generated):
    return project.write({path: data for program in generated for path, data in program.files.items()}).snapshot()


def migrate(project, new, *arguments):
    """The findings that are left."""
    manifest = new.site / "shapes" / "renames.toml"
    result = project.run("migrate", "--output-format", "json", "--manifest", manifest, *arguments)
    assert result.code in (0, 1), result.out + result.err
    return [finding for finding in result.json["findings"] if finding["code"] != "ERS001"]


def shown(program, after, remark):
    texts = (
        f"--- {path}\n{data.decode('latin-1')}\n+++ {path}\n{after[path].decode('latin-1')}"
        for path, data in program.files.items()
    )
    return "\n".join([f"=== {remark}", *texts])


def at_once(project, old, new):
    return migrate(project, new)


def before_the_upgrade(project, old, new):
    return migrate(project, new, "--python", old.folder, "--target", "shapes=2.0")


def some_files_first(project, old, new):
    migrate(project, new, *random.Random(0).sample(sorted(project.snapshot()), 50))
    return migrate(project, new)


def after_a_run_that_was_cut_short(project, old, new):
    before = project.snapshot()
    migrate(project, new)
    project.write(dict(random.Random(0).sample(sorted(before.items()), 50)))
    return migrate(project, new)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("way", [at_once, before_the_upgrade, some_files_first, after_a_run_that_was_cut_short])
def test_a_migrated_program_behaves_the_same_or_has_a_finding(way, seed, project, environment, make_environment):
    old, new = make_environment(LIBRARY["old"], version="1.0"), environment.install(LIBRARY["new"])
    generated = programs(f"{way.__name__} {seed}", 80)
    write(project, generated)
    expected = behaviour(old, project, generated)
    assert not [result for result in expected.values() if result.startswith("failed")], "the generator is faulty"

    findings = way(project, old, new)

    after, actual, faults = project.snapshot(), behaviour(new, project, generated), []
    for program in generated:
        messages = [finding["message"] for finding in findings if finding["path"] in program.files]
        # A file that was migrated first may take away the proof that another needs.
        if messages and program.is_provable and way in (at_once, before_the_upgrade):
            faults.append(shown(program, after, f"needless: {messages}"))
        elif not messages and actual[program.name] != expected[program.name]:
            faults.append(shown(program, after, f"was {expected[program.name]}, is {actual[program.name]}"))
    assert not faults, "\n".join(faults)
    assert len({finding["path"] for finding in findings}) < len(generated) / 3

    (way if way is before_the_upgrade else at_once)(project, old, new)
    again = project.snapshot()
    changed = [each for each in generated if any(again[path] != after[path] for path in each.files)]
    assert not changed, "\n".join(shown(program, again, "changed by a second run") for program in changed)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_program_without_old_names_keeps_every_byte(seed, project, environment):
    new, generated = environment.install(LIBRARY["new"]), programs(seed, 80, are_old=False)
    before = write(project, generated)
    assert not [result for result in behaviour(new, project, generated).values() if result.startswith("failed")]

    assert migrate(project, new) == []
    assert project.snapshot() == before
