"""How the files of sql/ are read, and the rules that they all follow."""

import re
import tomllib

import pytest

from condorlake.parsers.ads.labels import GRID_HOST
from condorlake.warehouse.connection import SCOPE, connect
from condorlake.warehouse.schema import cache, models, sql_files, syntax
from tests.helpers import ROOT

FILES = sql_files.every_file()


@pytest.mark.parametrize(
    ("select", "names"),
    [
        ("from a, internal.b", {"a", "b"}),
        ("with a as (from a), c as (from a) from c", {"a"}),
        ("with recursive a as (select 1 union from a) from a, b", {"b"}),
        ("select 'from a', x is distinct from y /* from c */ from b where exists (from d)", {"b", "d"}),
        ("with step as (from a) from macro('step', 'internal.b') where x.other()", {"a", "b", "macro", "other"}),
    ],
)
def test_what_a_select_reads(select, names):
    with connect() as db:
        assert syntax.mentions(db, select).names == names


def test_a_misspelt_key_is_an_error(edit):
    edit("sql/jobs/views/jobs.sql", "-- public:", "-- pubilc:")
    with pytest.raises(ValueError, match=r'jobs\.sql: "pubilc" is no key'):
        sql_files.every_file()


def test_every_file_opens_with_what_it_is_and_only_edits_change_rows_by_hand():
    assert [file.path for file in FILES if not re.match("[A-Z]", file.description)] == []
    assert [
        name for name, model in models.in_order().items() if not model.file.description.startswith("One row per")
    ] == []
    by_hand = [file for file in FILES if re.search(r"(?m)^\s*(delete from|update|insert into) ", file.code)]
    assert by_hand == sql_files.of_kind("edits") and len(by_hand) <= 8
    for file in by_hand:
        assert re.findall(r"delete from internal\.(\w+)", file.code) == file.listed("deletes from")


def test_the_only_variables_are_the_users_filters():
    assert {name for file in FILES for name in re.findall(r"getvariable\('(\w+)'", file.code)} == set(SCOPE)


def test_our_views_name_each_other_with_their_schema():
    """By a bare name, a user's temporary table would take the place of ours. Only the morning is meant to do that."""
    stored = [file.name for file in sql_files.of_kind("tables", "views") if "morning" not in file.header]
    bare = re.compile(rf"(?<!distinct )\b(?:from|join) ({'|'.join(stored)})\b(?![.(])")
    for file in sql_files.of_kind("views", "rules", "macros"):
        code = re.sub(r"'[^']*'", "''", file.code)
        assert [
            name for name in bare.findall(code) if not re.search(rf"\b{name} as (not )?(materialized )?\(", code)
        ] == [], file.path


def test_grid_hosts_are_found_alike_in_ads_and_in_events():
    assert f"'{GRID_HOST}'" in sql_files.query("grid_host")


def test_no_folder_is_crowded():
    for top, pattern, most in (("sql", "*.sql", 20), ("pipeline", "[a-z]*.py", 12)):
        folders = [ROOT / top, *(ROOT / top).rglob("*/")]
        assert [folder for folder in folders if len(list(folder.glob(pattern))) > most] == []


def test_every_folder_of_python_is_in_the_wheel():
    """An editable install finds a package that pyproject.toml does not list, so other tests would not miss it."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT / "pipeline") for path in (ROOT / "pipeline").rglob("*.py")}
    assert {".".join(("condorlake", *folder.parts)) for folder in folders} - set(listed) == set()


def test_the_cache_is_made_again_when_damaged_and_is_not_needed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert [cache.cached("x", lambda own=own: own) for own in (b"first", b"second")] == [b"first", b"first"]
    (file := tmp_path / "condorlake/x").write_bytes(file.read_bytes()[:-1])
    assert cache.cached("x", lambda: b"third") == b"third"
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))  # no folder can be made there
    assert cache.cached("x", lambda: b"fourth") == b"fourth"
