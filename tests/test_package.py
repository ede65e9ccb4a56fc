import ast
import subprocess
import sys
from pathlib import Path

import toygpt_nb as tg

LAYERS = {
    "data": 0,
    "models": 1,
    "decoding": 2,
    "mixing": 2,
    "exercises": 3,
    "views": 3,
    "panels": 4,
}


def run(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


def test_the_core_loads_no_drawing_or_download_library():
    loaded = run("import sys, toygpt_nb; toygpt_nb.load_model(); print(*sys.modules)").split()
    assert not {"matplotlib", "ipywidgets", "torch", "huggingface_hub"} & set(loaded)


def test_global_state_is_left_alone():
    assert run("""
import sys, matplotlib, numpy as np
state = lambda: (dict(dict.items(matplotlib.rcParams)), np.geterr(), str(np.random.get_state()))
before = state()
from toygpt_nb import panels
panels.demo_page()
print(before == state(), "matplotlib.pyplot" in sys.modules)
""").split() == ["True", "False"]


def test_imports_run_one_way():
    for path in Path(tg.__file__).parent.glob("*/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2 and node.module:
                target = node.module.split(".")[0]
                assert LAYERS.get(target, 0) < LAYERS[path.parent.name], (path, target)
