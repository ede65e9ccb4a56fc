"""Install into a fresh environment outside the checkout, copy the course, and run it with nbval.

    python -m tools.check_install                  from a wheel
    python -m tools.check_install --git            from this repository's last commit
    python -m tools.check_install --lowest         with the lowest versions that we declare
    python -m tools.check_install --python PATH    on another Python

Further arguments go to pytest, such as -k temperature.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# What goes with the lowest ipywidgets, ipykernel and JupyterLab.
OF_THEIR_TIME = ["jupyterlab_widgets<2", "ipython==7.34.0", "notebook==7.2.0"]
CHINESE = "course/zh/01_next_token.ipynb"  # one is enough to show that the wheel has the catalogue


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["gpt2"]]
    declared += (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    matches = (re.match(r"([\w-]+)>=([\d.]+)", line) for line in declared)
    lowest = {match[1]: match[2] for match in reversed(list(matches)) if match}  # the first counts
    return [f"{name}=={version}" for name, version in lowest.items()] + OF_THEIR_TIME


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--git", action="store_true")
    parser.add_argument("--lowest", action="store_true")
    parser.add_argument("--python", default=sys.executable)
    args, for_pytest = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        scripts = Path(scratch, "env", "Scripts" if os.name == "nt" else "bin")
        env = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}

        def run(*command: str | Path) -> None:
            subprocess.run(command, cwd=scratch, env=env, check=True)

        run(args.python, "-m", "venv", "env")
        pip = scripts / "python", "-m", "pip", "--quiet"
        source = f"git+{ROOT.as_uri()}"
        if not args.git:
            run(*pip, "wheel", "--no-deps", ROOT)
            source = next(Path(scratch).glob("*.whl")).as_uri()
        pins = lowest_versions() if args.lowest else ["nbval"]
        run(*pip, "install", "--no-compile", f"toygpt-nb[gpt2] @ {source}", *pins)
        run(scripts / "toygpt-nb", "doctor")
        run(scripts / "toygpt-nb", "copy", "course")
        run(scripts / "toygpt-nb", "copy", "course/zh", "--lang", "zh")
        sanitiser = f"--nbval-sanitize-with={ROOT / 'tests' / 'nbval_sanitiser.cfg'}"
        run(scripts / "python", "-c", "import matplotlib.font_manager")  # build its cache quietly
        english = sorted(Path(scratch, "course").glob("*.ipynb"))
        run(scripts / "pytest", "-q", "--nbval", sanitiser, *english, CHINESE, *for_pytest)


if __name__ == "__main__":
    main()
