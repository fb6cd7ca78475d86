"""Give a student a folder of their own with the course in it, and open it."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from .._core.writing import replacing
from .._paths import ROOT

# The folders keep their names, so that the links between them still work.
_CONTENTS = (
    "notebooks/*.ipynb",
    "homework/*.ipynb",
    "slides/*.pdf",
    "slides/*.md",
    "docs/*.md",
    "docs/*.png",
    "data/README.md",
    "README.md",
)
FIRST_LESSON = "notebooks/00_start.ipynb"
RECORD = ".geneval-lite.json"  # the digest of every version of a file that the folder was given
_UNRECORDED = Path(__file__).with_name("first_release.json")  # the same for 0.1.0, which kept none


def lay_out(directory: str | os.PathLike[str], *, instructor: bool = False) -> str:
    """Copy the course into ``directory``, and return a note of what was done.

    Only an ``instructor`` gets the exam, and the answers to it and to the homework.

    A file that is still as some release left it is brought up to date. One that was changed in
    any way is kept, and a version that the folder has not seen yet is put beside it.
    """
    folder = Path(directory).expanduser()
    sources = dict(_files(instructor))
    copied, refreshed, kept = 0, 0, []
    try:
        seen = _recorded(folder / RECORD)
        ours = seen | _recorded(_UNRECORDED)
        for name, source in sources.items():
            target, new, note = folder / name, _hash(source), f"  {name}"
            if not os.path.lexists(target):
                _copy(source, target)
                copied += 1
            elif (old := _digest(target)) != new and old in ours and not target.is_symlink():
                _copy(source, target)
                refreshed += 1
            elif old != new:
                if new not in ours:
                    _copy(source, beside := _free_name(target, ours | {new}))
                    note += f" (the new version is beside it: {beside.name})"
                kept.append(note)
            seen.add(new)
        with replacing(folder / RECORD) as file:
            file.write(json.dumps({"format": 1, "files": sorted(seen)}).encode())
    except OSError as error:
        raise ValueError(
            f"cannot put the course in {folder} ({error}); choose a directory you can write to"
        ) from error
    done = f"copied {copied}" + (f" and updated {refreshed}" if refreshed else "")
    lines = [f"The course is in {folder}: {done} of its {len(sources)} files."]
    if kept:
        lines += ["Kept your version of these; delete or rename one to get a fresh copy:", *kept]
    return "\n".join(lines)


def _files(instructor: bool) -> Iterator[tuple[str, bytes]]:
    for pattern in _CONTENTS:
        for path in sorted(ROOT.glob(pattern)):
            yield path.relative_to(ROOT).as_posix(), path.read_bytes()
    if instructor:
        from .homework.sources import ANSWERS, as_bytes, names, practice_answers

        for name in names():
            yield f"answers/{name}{ANSWERS}.ipynb", as_bytes(practice_answers(name))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _digest(path: Path) -> str:
    """The start of a file's SHA-256. A broken link or a folder has none."""
    return _hash(path.read_bytes()) if path.is_file() else ""


def _recorded(path: Path) -> set[str]:
    """Without a record that can be read, every file counts as changed, which loses nothing."""
    try:
        return set(json.loads(path.read_bytes())["files"])
    except OSError, ValueError, KeyError, TypeError:
        return set()


def _free_name(target: Path, ours: set[str]) -> Path:
    """``lesson.new.ipynb``, or ``lesson.new.new.ipynb`` if the student has worked in that too."""
    beside = target.with_stem(f"{target.stem}.new")
    taken = beside.is_symlink() or (beside.exists() and _digest(beside) not in ours)
    return _free_name(beside, ours) if taken else beside


def _copy(source: bytes, target: Path) -> None:
    with replacing(target) as file:
        file.write(source)


def open_lab(directory: str | os.PathLike[str]) -> None:
    """Run JupyterLab in ``directory``, open at the first lesson, until it is shut down."""
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        argv=[
            f"--ServerApp.root_dir={Path(directory).expanduser().resolve()}",
            f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}",
        ]
    )
