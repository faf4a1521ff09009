"""Build the standalone app in dist/, from a new environment of pinned versions: `python packaging/build.py`."""

import compileall
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import time
import venv
from pathlib import Path

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
PROJECT_DIRECTORY = PACKAGING_DIRECTORY.parent
BUILD_DIRECTORY, DIST_DIRECTORY = PROJECT_DIRECTORY / "build", PROJECT_DIRECTORY / "dist"
APP_DIRECTORY = DIST_DIRECTORY / "hydrogui"
STATIC_INTERPRETER = APP_DIRECTORY / "_internal" / "static-python"  # collected by hydrogui.spec if libpython is absent
CONSTRAINTS = PACKAGING_DIRECTORY / "constraints.txt"
TORCH_CPU_INDEX = os.environ.get("TORCH_CPU_INDEX", "https://download.pytorch.org/whl/cpu")


def run_command(*command: object) -> str:
    arguments = [str(argument) for argument in command]
    return subprocess.run(arguments, cwd=BUILD_DIRECTORY, check=True, stdout=subprocess.PIPE, text=True).stdout


def install_cpu_torch(python: Path) -> None:
    """Install torch's CPU edition if its index responds. Only Linux needs this: elsewhere it is the default edition."""
    (version,) = re.findall(r"(?m)^torch==(.+)$", CONSTRAINTS.read_text())
    options = ["--no-deps", "--retries=1", "--timeout=20", "--index-url", TORCH_CPU_INDEX]
    subprocess.run([python, "-m", "pip", "install", *options, f"torch=={version}+cpu"], capture_output=True)


def create_environment() -> Path:
    """Install the project and PyInstaller at their pinned versions, and return the environment's interpreter."""
    directory = BUILD_DIRECTORY / "environment"
    venv.create(directory, clear=True, with_pip=True)
    python = directory / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if sys.platform == "linux":
        install_cpu_torch(python)
    run_command(python, "-m", "pip", "install", "--no-compile", "-c", CONSTRAINTS, PROJECT_DIRECTORY, "pyinstaller")
    if run_command(python, "-c", "import torch; print(torch.version.cuda or '')").strip():
        print(
            f"torch's CPU edition is not available from {TORCH_CPU_INDEX}. Building with the CUDA edition, which "
            "is much larger and includes NVIDIA's libraries. Set TORCH_CPU_INDEX to a mirror to avoid that.",
            flush=True,
        )
    return python


def install_static_launchers() -> None:
    """Replace PyInstaller's bootloaders, which need libpython, with scripts that run the collected interpreter."""
    print("This Python has no shared library, so the app starts through a copy of its interpreter.", flush=True)
    search_path = [".", "base_library.zip", f"python{sys.version_info.major}.{sys.version_info.minor}/lib-dynload"]
    STATIC_INTERPRETER.with_suffix("._pth").write_text("\n".join(search_path))
    compileall.compile_dir(STATIC_INTERPRETER.parent, quiet=2, workers=0)  # the app's directory may be read-only
    for name in ("hydrogui", "hydrogui-window"):
        shutil.copy(PACKAGING_DIRECTORY / "linux" / "static-launcher.sh", APP_DIRECTORY / name)


def strip_symbols() -> None:
    """Strip only the files with most of the symbols: `strip` can break a library that was patched for its wheel."""
    patterns = ("libtorch_cpu.so", "libtorch_python.so", "libllvmlite.so", "libpython3*.so*", STATIC_INTERPRETER.name)
    run_command("strip", *(path for name in patterns for path in APP_DIRECTORY.rglob(name) if not path.is_symlink()))


def create_linux_archive(version: str) -> Path:
    shutil.copy(PROJECT_DIRECTORY / "resources" / "icons" / "hydrogui.svg", APP_DIRECTORY)
    for name in ("hydrogui.desktop", "add-to-menu.sh"):
        shutil.copy(PACKAGING_DIRECTORY / "linux" / name, APP_DIRECTORY)
    path = DIST_DIRECTORY / f"hydrogui-{version}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(APP_DIRECTORY, APP_DIRECTORY.name)
    return path


def format_size(*paths: Path) -> str:
    return f"{sum(path.lstat().st_size for path in paths) / 1e6:.0f} MB"


def main() -> None:
    BUILD_DIRECTORY.mkdir(exist_ok=True)
    python = create_environment()
    run_command(python, PACKAGING_DIRECTORY / "icon.py", BUILD_DIRECTORY)
    run_command(python, PACKAGING_DIRECTORY / "notices.py", BUILD_DIRECTORY / "LICENCES.txt")
    options = ["--noconfirm", "--log-level=WARN", "--distpath", DIST_DIRECTORY, "--workpath", BUILD_DIRECTORY]
    run_command(python, "-m", "PyInstaller", *options, PACKAGING_DIRECTORY / "hydrogui.spec")
    shutil.copy(BUILD_DIRECTORY / "LICENCES.txt", APP_DIRECTORY)
    if STATIC_INTERPRETER.exists():
        install_static_launchers()
    if sys.platform == "linux":
        strip_symbols()
    start_time = time.perf_counter()
    version = run_command(APP_DIRECTORY / "hydrogui", "--version").split()[-1]
    elapsed_seconds = time.perf_counter() - start_time
    size = format_size(*APP_DIRECTORY.rglob("*"))
    print(f"{APP_DIRECTORY}: {size}; the command line starts in {elapsed_seconds:.2f} s")
    if sys.platform == "linux":
        archive = create_linux_archive(version)
        print(f"{archive}: {format_size(archive)}")


if __name__ == "__main__":
    main()
