"""Which parts of the package may import which. It is checked from the source, so imports inside functions count too."""

import ast
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.helpers import ROOT

# From the bottom up. A part imports only from earlier layers, so never from another part of its own layer.
LAYERS = [
    ("__init__", "errors", "stopping"),
    ("config", "permissions"),
    ("parsers",),
    ("lake",),
    ("tasks",),
    ("sources", "warehouse"),
    ("export", "initial_settings", "scratch"),
    ("reports",),
    ("data_folder", "support"),
    ("alarms", "forgetting", "notices"),
    ("outcome",),
    ("repair", "run"),
    ("flows",),
    ("cli",),
    ("__main__",),
]
LAYER_OF = {part: number for number, parts in enumerate(LAYERS) for part in parts}

# Each source file, by the parts of its installed name: ("condorlake", "lake", "store").
MODULES = {
    (*package, *file.relative_to(ROOT / folder).with_suffix("").parts): file
    for folder, package in (("pipeline", ["condorlake"]), ("flows", ["condorlake", "flows"]))
    for file in sorted((ROOT / folder).rglob("*.py"))
}
PARTS = {module[1] for module in MODULES}


def imported_names(module: tuple[str, ...], file: Path) -> Iterator[list[str]]:
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module[: -node.level] if node.level else ()
            below = node.module.split(".") if node.module else []
            yield from ([*package, *below, alias.name] for alias in node.names)


def test_every_part_has_a_layer():
    assert LAYER_OF.keys() == PARTS


@pytest.mark.parametrize("part", LAYER_OF)
def test_a_part_imports_only_from_the_layers_below_it(part):
    upward = [
        f"{file.relative_to(ROOT)} imports {'.'.join(name)}"
        for module, file in MODULES.items()
        if module[1] == part
        for name in imported_names(module, file)
        if name[0] == "condorlake" and name[1:] and name[1] != part and LAYER_OF.get(name[1], -1) >= LAYER_OF[part]
    ]
    assert not upward


def test_only_the_flows_import_prefect():
    importers = {
        module[1]
        for module, file in MODULES.items()
        if any(name[0].startswith("prefect") for name in imported_names(module, file))
    }
    assert importers == {"flows"}
