"""Data flows down the packages once. grimp sees every import, also those inside functions."""

import json
import subprocess
import sys
from graphlib import TopologicalSorter

import grimp

import textnature

# From the bottom up. Packages on one line do not import each other.
LAYERS = [
    "exceptions",
    "utils",
    "storage linalg neighbors",
    "io trees manifold",
    "corpus metrics",
    "text",
    "compression preprocessing datasets",
    "feature_extraction",
    "measures",
    "clustering stats",
    "authorship classification model_selection",
    "model",
    "api",
    "experiments estimators",
    "figures",
    "output",
    "reporting",
    "revision",
    "cli",
    "__main__",
]
GRAPH = grimp.build_graph("textnature", cache_dir=None)
MODULES = GRAPH.modules - {"textnature"}


def test_a_package_imports_only_lower_layers():
    ranks = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}
    upward = [
        f"{module} imports {imported}"
        for module in MODULES
        for imported in GRAPH.find_modules_directly_imported_by(module)
        if (source := module.split(".")[1]) != (target := imported.split(".")[1])
        and ranks[target] >= ranks[source]
    ]
    assert not upward


def test_no_modules_import_each_other_in_a_cycle():
    imports = {module: GRAPH.find_modules_directly_imported_by(module) for module in MODULES}
    assert set(TopologicalSorter(imports).static_order()) == MODULES


def test_every_public_name_loads():
    assert [getattr(textnature, name).__name__ for name in dir(textnature)] == dir(textnature)


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from textnature.cli.app import _COMMANDS, run\n"
        "for name in _COMMANDS: assert run([name, '--help']) == 0\n"
        "sys.exit(', '.join({'numpy', 'numba', 'sklearn'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_no_module_imports_orjson():
    graph = grimp.build_graph("textnature", include_external_packages=True, cache_dir=None)
    assert "msgspec" in graph.modules
    assert "orjson" not in graph.modules


def test_json_output_does_not_require_orjson(tmp_path):
    # A None entry in sys.modules makes the import raise ModuleNotFoundError.
    script = (
        "import sys; sys.modules['orjson'] = None\n"
        "from textnature.cli.app import run\n"
        "sys.exit(run(['analyze', '--demo', '--json', '-o', sys.argv[1]]))"
    )
    command = [sys.executable, "-c", script, tmp_path / "output"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)
    assert json.loads((tmp_path / "output" / "result.json").read_bytes())
