"""Collect the licences of every distribution in the build environment: `notices.py OUT`."""

import re
import sys
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

PREFACE = """\
hydrogui includes Python and the libraries below, each under its own licence.

Qt and Qt for Python (PySide6) are used under the GNU Lesser General Public License, version 3. They are separate
shared libraries in _internal/PySide6, which you may replace with your own builds. Their source is at
https://download.qt.io/official_releases/. The licence is at https://www.gnu.org/licenses/lgpl-3.0.html.

asyncua, docxtpl, Psycopg, and pymssql with FreeTDS are used under the GNU Lesser General Public License too. They are
separate files in _internal, which you may replace. Their source is at https://pypi.org/ under those names.

The Material Design Icons font is by Pictogrammers, under the Apache License 2.0.
The sample river flows are from the U.S. Geological Survey and are in the public domain.
"""
BUILD_TOOLS = {"hydrogui", "pip", "altgraph", "macholib", "pefile", "pyinstaller-hooks-contrib"}
LICENCE_FILE = re.compile(r"(^|/)(licen[cs]e|copying|notice)[^/]*$|dist-info/licenses/", re.IGNORECASE)


def iter_notice_parts(library: Distribution) -> Iterator[str]:
    metadata = library.metadata
    terms = metadata.get("License-Expression") or metadata.get("License") or ""
    yield f"{'=' * 100}\n{library.name} {library.version}\n{terms}"
    files = [
        file for file in library.files or () if LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc")
    ]
    yield from dict.fromkeys(file.read_binary().decode(errors="replace") for file in files)


def main() -> None:
    libraries = sorted(
        (library for library in distributions() if library.name not in BUILD_TOOLS),
        key=lambda library: library.name.lower(),
    )
    parts = [PREFACE, *(part for library in libraries for part in iter_notice_parts(library)), "=" * 100 + "\nPython"]
    python_license = next(
        filter(
            Path.exists,
            (directory / "LICENSE.txt" for directory in (Path(re.__file__).parents[1], Path(sys.base_prefix))),
        ),
        None,
    )
    parts.append(
        python_license.read_text(encoding="utf-8") if python_license else "https://docs.python.org/3/license.html"
    )
    Path(sys.argv[1]).write_text("\n\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
