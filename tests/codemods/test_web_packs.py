"""Entries of the SQLAlchemy and Flask packs for old code that still runs, but no longer has its effect."""

import pytest

SQLALCHEMY = {
    "sqlalchemy/__init__.py": "from .engine import Engine\ndef create_engine(url, **options) -> Engine: ...\n"
    "def text(sql): ...\n",
    "sqlalchemy/engine.py": "class Connection:\n    def execute(self, statement): ...\n"
    "    def execution_options(self, **options): ...\n"
    "class Engine:\n    def connect(self) -> Connection: ...\n",
}
START = 'from sqlalchemy import create_engine, text\nengine = create_engine("sqlite://")\n'
COMMITTING = 'engine.connect().execution_options(isolation_level="AUTOCOMMIT")'


@pytest.mark.parametrize(
    "code",
    [
        'with engine.connect() as link:\n    link.execute(text("delete from a"))\n',
        "link = engine.connect()\nchange = users.insert().values(a=1)\nlink.execute(change)\nlink.close()\n",
        'with engine.connect() as link:\n    link.execute(text("ALTER TABLE a ADD b int"))\n',
        "def start(self): self.link = engine.connect()\ndef add(self): self.link.execute(users.insert())\n",
    ],
)
def test_a_write_that_nothing_commits_is_committed_as_before(project, environment, code):
    environment.install(SQLALCHEMY, name="SQLAlchemy", version="2.0")
    assert project.write({"main.py": START + code}).findings() == [("main.py", 3, "ERS101")]
    project.run("migrate", "--unsafe-fixes")
    assert project.read("main.py") == START + code.replace("engine.connect()", COMMITTING)
    assert project.findings() == []


@pytest.mark.parametrize(
    "code",
    [
        'link = engine.connect()\nlink.execute(text("select deleted from a"))',
        "link = engine.connect()\nlink.execute(users.insert())\nlink.commit()",
        'link = engine.connect()\nlink.execute(users.insert())\nlink.execute(text("COMMIT"))',
        "class Own:\n  def __init__(self): self.engine = create_engine('', isolation_level='AUTOCOMMIT')\n"
        "  def add(self):\n    with self.engine.connect() as link: link.execute(users.insert())",
        "def f(self): self.link = engine.connect()\ndef g(self): self.link.execute(a.insert()), self.link.commit()",
        "link = engine.connect()\nwith link.begin(): link.execute(users.insert())",
        "link = engine.connect()\nlink.execute(users.insert())\nfinish(link, 1)",
        'own = create_engine("", isolation_level="AUTOCOMMIT")\nlink = own.connect()\nlink.execute(users.insert())',
    ],
)
def test_a_connection_that_reads_or_may_commit_stays(project, environment, code):
    environment.install(SQLALCHEMY, name="SQLAlchemy", version="2.0")
    assert project.write({"main.py": START + code}).findings() == []


def test_the_option_that_committed_becomes_the_one_that_does(project, environment):
    environment.install(SQLALCHEMY, name="SQLAlchemy", version="2.0")
    project.write({"main.py": f"{START}engine.connect().execution_options(autocommit=True)\n"})
    project.run("migrate", "--unsafe-fixes")
    assert project.read("main.py") == f"{START}{COMMITTING}\n"


def test_a_namesake_is_not_taken_for_the_librarys_method(project, environment):
    sql = {"sqlalchemy/sql.py": "class Executable: ...\ndef select() -> Executable: ...\ndef base(): ..."}
    table = {"sqlalchemy/__init__.py": "class Table:\n    def create(self, bind): ..."}
    environment.install(sql | table, name="SQLAlchemy", version="2.0")
    code = """
        from sqlalchemy.sql import base, select
        class Key(base()):
            def create(self): ...
            def execute(self, link): return link.execute(select())
        Key().create()
    """
    assert project.write({"main.py": code}).findings() == []


def test_a_setting_becomes_an_attribute_of_the_json_provider(project, environment):
    environment.install({"flask/__init__.py": "class Flask:\n    config: dict\n"}, name="flask", version="3.1")
    start = 'from flask import Flask\napp = Flask()\napp.config["DEBUG"] = True\n'
    project.write({"main.py": f'{start}app.config["JSON_SORT_KEYS"] = False\n'})
    assert project.run("migrate", "--unsafe-fixes").code == 0
    assert project.read("main.py") == f"{start}app.json.sort_keys = False\n"
