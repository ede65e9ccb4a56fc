"""The toygpt-nb command."""

import argparse
import json
import sys
from functools import partial
from io import TextIOWrapper
from itertools import pairwise
from pathlib import Path

from . import doctor, language
from .exercises.grading import grade
from .exercises.homework import answer_key
from .language import tr, value_error

PACKAGE = Path(__file__).parent


def lessons(lang: str = "en") -> list[Path]:
    """A wheel carries the notebooks inside the package; a checkout has them beside it."""
    pattern = f"notebooks/{'' if lang == 'en' else f'{lang}/'}[0-9][0-9]_*.ipynb"
    return sorted(PACKAGE.glob(pattern)) or sorted(PACKAGE.parent.glob(pattern))


def without_outputs(lesson: bytes) -> bytes:
    notebook = json.loads(lesson)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode("utf-8")


def copy(folder: Path, blank: bool = False) -> None:
    """Add the notebooks that the folder lacks. One that is there is never touched."""
    first = folder / lessons()[0].name
    if first.exists() and (b"set_language(" in first.read_bytes()) == (language.current == "en"):
        raise value_error("{} holds the course in another language. Name another folder.", folder)
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons(language.current):
        target, content = folder / lesson.name, lesson.read_bytes()
        content = without_outputs(content) if blank else content
        try:
            with target.open("xb") as file:
                file.write(content)
            print(tr("wrote {}", target))
        except FileExistsError:
            if target.read_bytes() != content:
                print(tr("kept your {}; rename it and copy again for a fresh one", target))


def lab(folder: Path, options: list[str]) -> None:
    """JupyterLab runs in this very Python, so it and its kernel share one environment."""
    from jupyterlab.labapp import LabApp

    copy(folder)
    landing = f"--LabApp.default_url=/lab/tree/{lessons()[0].name}"
    LabApp.launch_instance([f"--ServerApp.root_dir={folder.resolve()}", landing, *options])


def demo(options: list[str]) -> None:
    from .demo_server import serve

    serve(options)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="toygpt-nb", description="The toygpt_nb course.")
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--lang", choices=language.LANGUAGES, default="en", help="zh: 简体中文")
    add = partial(top.add_subparsers(dest="command", required=True).add_parser, parents=[shared])
    copying = add("copy", help="write the notebooks to a folder")
    copying.add_argument("folder", type=Path)
    copying.add_argument("--blank", action="store_true", help="leave out the stored outputs")
    opening = add("lab", help="copy them and open JupyterLab; further options go to it")
    opening.add_argument("folder", type=Path, nargs="?", help="default: toygpt-course[-zh]")
    add("demo", help="show the main panels without code; options go to Voilà")
    add("doctor", help="find out why sliders don't show")
    add("key", help="print the homework's answers").add_argument("ids", nargs="+", metavar="ID")
    grading = add("grade", help="mark the homework in a folder, without running it")
    grading.add_argument("folder", type=Path)
    grading.add_argument("--out", type=Path, default=Path("marks.csv"), help="default: marks.csv")
    return top


def split_options(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Ours and the server's. `--port 9000` names no folder, but `--no-browser here` does."""
    from jupyter_server import serverapp
    from jupyterlab.labapp import LabApp

    flags = serverapp.flags | LabApp.flags
    ours: list[str] = []
    options: list[str] = []
    for last, argument in pairwise(["", *arguments]):
        is_value = last.startswith("-") and "=" not in last and last.lstrip("-") not in flags
        is_option = argument.startswith("-") or is_value
        is_lang = "--lang" in (last, argument.partition("=")[0])
        (options if is_option and not is_lang else ours).append(argument)
    return ours, options


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in sys.stdout, sys.stderr:  # sent to a file on Windows, they would be cp1252
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options: list[str] = []
    if arguments[:1] in (["lab"], ["demo"]) and not {"-h", "--help"} & set(arguments):
        arguments, options = split_options(arguments)
    args = parser().parse_args(arguments)
    language.set_language(args.lang)
    try:
        if args.command == "doctor":
            return doctor.main()
        if args.command == "lab":
            usual = Path(f"toygpt-course-{args.lang}".removesuffix("-en"))
            lab((args.folder or usual).expanduser(), options)
        elif args.command == "demo":
            demo(options)
        elif args.command == "copy":
            copy(args.folder.expanduser(), args.blank)
        elif args.command == "grade":
            grade(args.folder.expanduser(), args.out.expanduser())
        else:
            print("\n\n".join(map(answer_key, args.ids)))
    except (OSError, ValueError) as error:
        print(f"toygpt-nb: {error}", file=sys.stderr)
        return 1
    return 0
