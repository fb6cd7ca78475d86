"""Check the two promises about versions, with uv: ``resolve``, or ``lowest FILE``."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PINS = ROOT / "constraints.txt"
# What the README names, and the extras that each can have: GUDHI and POT have no wheels for 3.15.
PYTHONS = {"3.14": ["test"], "3.15": ["clip", "homework", "parquet"]}
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
MACOS = "14.0"


def _compile(extras: list[str], *options: str | Path) -> bool:
    """Whether the course and those extras resolve from wheels alone, with no compiler."""
    command = ["uv", "pip", "compile", "pyproject.toml", "--only-binary=:all:", "-q"]
    command += [f"--extra={extra}" for extra in extras]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": MACOS}
    done = subprocess.run(
        [*command, *options], cwd=ROOT, env=environment, stdout=subprocess.DEVNULL
    )
    return done.returncode == 0


def resolve() -> bool:
    """Whether the pins can be installed for every Python on every platform."""
    all_resolve = True
    for python, extras in PYTHONS.items():
        for platform in PLATFORMS:
            target = "--python-version", python, "--python-platform", platform
            found = _compile(extras, "-c", PINS, *target)
            print(f"Python {python} on {platform}: {'resolves' if found else 'FAILS'}", flush=True)
            all_resolve &= found
    return all_resolve


def lowest(output: str) -> bool:
    """Write requirements that hold each dependency at its lower bound in ``pyproject.toml``.

    Every other package keeps its pin where that fits, so that a new release cannot fail the run.
    """
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = [project["dependencies"], *project["optional-dependencies"].values()]
    bounds = [re.match(r"([\w-]+)>=([\w.]+)", each) for group in declared for each in group]
    target = Path(output).absolute()
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(PINS, target)  # uv prefers the versions that it finds in its output file
    with tempfile.TemporaryDirectory() as folder:
        floors = Path(folder, "floors.txt")
        floors.write_text("".join(f"{bound[1]}=={bound[2]}\n" for bound in bounds if bound))
        return _compile(["test"], "-c", floors, "--python", sys.executable, "-o", target)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["resolve"]:
            sys.exit(not resolve())
        case ["lowest", output]:
            sys.exit(not lowest(output))
        case _:
            sys.exit(__doc__)
