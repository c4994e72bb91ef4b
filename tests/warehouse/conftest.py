import shutil
from pathlib import Path

import pytest

from condorlake.warehouse import upgrade
from condorlake.warehouse.schema import descriptions, models, sql_files
from tests.helpers import ROOT, write


def _forget_the_program():
    for module in (sql_files, models, descriptions, upgrade):
        for function in vars(module).values():
            getattr(function, "cache_clear", lambda: None)()


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """edit(file, old, new) changes a copy of sql/ or pipeline/, as an upgrade would. With no `old`, it writes the file.

    The copy's SQL is what then runs. Its Python is only compared with that of the last run.
    """
    skipped = shutil.ignore_patterns("__pycache__")
    monkeypatch.setattr(sql_files, "ROOT", shutil.copytree(ROOT / "sql", tmp_path / "sql", ignore=skipped))
    monkeypatch.setattr(sql_files, "PACKAGE", shutil.copytree(ROOT / "pipeline", tmp_path / "pipeline", ignore=skipped))

    def change(name, old, new):
        path = Path(tmp_path, name)
        assert old is None or old in path.read_text()
        write(path.parent, {path.name: new if old is None else path.read_text().replace(old, new)})
        _forget_the_program()

    yield change
    _forget_the_program()
