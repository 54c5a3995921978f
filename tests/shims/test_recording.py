"""`erstwhile run --record`, and the file that it writes."""

import pytest

from erstwhile import _evidence

SOURCE = "class Box:\n def add(self, size=0): return size\ndef make(): return Box()"
PUT, LENGTH = "lib.Box.put", "lib.Box.add(length=)"


@pytest.fixture(autouse=True)
def renamed(library):
    library(SOURCE, ("member", "put", "add", {"of": "lib.Box"}), ("parameter", "length", "size", {"of": "lib.Box.add"}))


@pytest.fixture
def record(write, erstwhile_run, tmp_path):
    """Runs main.py, and gives the places by file."""

    def run_and_read(files, *flags):
        write(files)
        done = erstwhile_run("--record", "uses.jsonl", *flags, "main.py")
        assert done.returncode == 0, done.stderr
        files = _evidence.read(tmp_path / "uses.jsonl").files
        return {path: set(file.places) for path, file in files.items() if file.places}

    return run_and_read


def test_places_end_at_the_name_or_the_call(record, tmp_path):
    main = """
        import lib
        box = lib.make(); "é"; box.put("secret")
        box.add(
            length=1)
        getattr(box, "put")
        for _ in range(1000): box.put
        class Sub(lib.Box):
            def put(self): return other.put
    """
    places = {(PUT, 2, 31), (LENGTH, 4, 13), (PUT, 5, 19), (PUT, 6, 29)}
    assert record({"main.py": main}, "-W", "ignore") == {"main.py": places}
    saved = (tmp_path / "uses.jsonl").read_text()
    assert "secret" not in saved
    assert str(tmp_path) not in saved
    assert saved.count("subject") == len(places) and saved.count("\n") < 10
    source = (tmp_path / "main.py").read_bytes()
    assert _evidence.read(tmp_path / "uses.jsonl").files["main.py"].digest == _evidence.digest(
        source.replace(b"\n", b"\r\n")
    )


def test_threads_and_child_processes(record):
    main = """
        import multiprocessing, os, subprocess, sys, threading
        import lib
        def threaded(): lib.make().put()
        def spawned(): lib.make().put()
        if __name__ == "__main__":
            context = multiprocessing.get_context("spawn")
            for worker in context.Process(target=spawned), threading.Thread(target=threaded):
                worker.start(); worker.join()
            subprocess.run([sys.executable, "-E", "child.py"], check=True)
            os._exit(0)
    """
    found = record({"main.py": main, "child.py": "import lib, os; os.chdir('/'); lib.make().put()"})
    assert found == {"main.py": {(PUT, 3, 30), (PUT, 4, 29)}, "child.py": {(PUT, 1, 45)}}


def test_source_that_changes_while_it_runs_matches_nothing(record, tmp_path):
    record({"main.py": "import lib\nopen(__file__, 'a').write('# more')\nlib.make().put()\n"})
    assert _evidence.read(tmp_path / "uses.jsonl").files["main.py"].digest == ""


def test_code_that_only_borrows_a_file_name_is_not_recorded(record):
    assert record({"main.py": "import lib\nexec(compile('lib.make().put', __file__, 'exec'))\n"}) == {}


def test_a_second_recording_starts_afresh(record):
    record({"main.py": "import lib; lib.make().put"})
    assert record({"main.py": "import lib"}) == {}


@pytest.mark.parametrize(
    ("file", "cause"), [("main.py", "is not a recording"), ("absent/uses.jsonl", "cannot be written")]
)
def test_unusable_destination(write, erstwhile_run, tmp_path, file, cause):
    write({"main.py": "print('ran')"})
    done = erstwhile_run("--record", file, "main.py")
    assert (done.returncode, done.stdout, (tmp_path / "main.py").read_text()) == (2, "", "print('ran')")
    assert cause in done.stderr


def test_from_unknown_receiver_to_migrated(write, python, erstwhile_run, tmp_path):
    program = "import lib\n\ndef fill(box):\n    return box.put(length=2)\n\nprint(globals()['fill'](lib.make()))\n"
    write({"main.py": program})
    migrate = ("-m", "erstwhile_codemods", "migrate", "--manifest", "lib/renames.toml", "main.py")
    assert python(*migrate).returncode == 1
    assert (tmp_path / "main.py").read_text() == program
    erstwhile_run("--record", "uses.jsonl", "main.py")
    assert python(*migrate, "--evidence", "uses.jsonl").returncode == 0
    assert python("-W", "error", "main.py").stdout == "2\n"


LINE = _evidence.encode("a.py", "1", _evidence.Place(PUT, 1, 2))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a recording"),
        (b"\x89PNG\x00", "not a recording"),
        (b'{"erstwhile-evidence": 3}', "format 3"),
        (_evidence.HEADER + LINE[:-9], "line 2 is damaged"),
        (_evidence.HEADER + LINE.replace(b'"line": 1', b'"line": "1"'), "line 2 is damaged"),
    ],
)
def test_unreadable_file(tmp_path, data, cause):
    (tmp_path / "uses.jsonl").write_bytes(data)
    with pytest.raises(ValueError, match=f"uses.jsonl: {cause}"):
        _evidence.read(tmp_path / "uses.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_joined_recordings(tmp_path, encoding):
    later = [_evidence.encode("a.py", "2", _evidence.Place(PUT, line, 2)) for line in (3, 4)]
    text = b"".join(_evidence.HEADER + line for line in (LINE, *later)).decode().replace("\n", "\r\n")
    (tmp_path / "uses.jsonl").write_bytes(text.encode(encoding))
    assert _evidence.read(tmp_path / "uses.jsonl").files == {"a.py": ("2", {(PUT, 3, 2), (PUT, 4, 2)}, set())}


def test_the_first_format_is_read(tmp_path):
    (tmp_path / "uses.jsonl").write_bytes(b'{"erstwhile-evidence": 1}\n' + LINE)
    assert _evidence.read(tmp_path / "uses.jsonl").files["a.py"].places == {(PUT, 1, 2)}
