# PyInstaller's recipe, run by build.py: one directory with the command line and the windowed program.
import re
import shutil
import sys
from pathlib import Path

import hydrogui
from PyInstaller.depend import bindepend
from PyInstaller.exceptions import PythonLibraryNotFoundError
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

BUILD_DIRECTORY = Path(SPECPATH).parent / "build"
modules = collect_submodules("hydrogui")

# The bootloader needs libpython, which conda-forge's Python for Linux omits. Without it, collect the interpreter in
# its place and the modules as files; build.py then replaces the bootloaders.
try:
    bindepend.get_python_library_path()
    is_static_python = False
except PythonLibraryNotFoundError:
    if sys.platform != "linux":
        raise
    is_static_python = True
    interpreter = str(shutil.copy(sys.executable, BUILD_DIRECTORY / "static-python"))
    bindepend.get_python_library_path = lambda: interpreter

UNUSED_MODULES = [
    "tkinter",
    "readline",  # under the GPL
    "pandas",  # only the Python API uses it
    "triton",  # with the CUDA edition of torch, a compiler for GPUs
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "QuickWidgets", "Sql", "Designer", "Help", "DBus")),
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "substrait", "_substrait", "parquet", "_parquet", "tests")),
    *(f"pyarrow.{name}" for name in ("dataset", "_dataset", "_s3fs", "_gcsfs", "_azurefs", "_hdfs", "orc", "_orc")),
    *(f"pyqtgraph.{name}" for name in ("examples", "opengl", "jupyter")),
]
UNUSED_FILES = re.compile(
    "|".join(
        [
            r"^torch/(include|share|test)/",
            r"^torch/bin/(?!torch_shm_manager)",
            r"^torch/lib/.*(test|backend_with_compiler|\.lib$)",
            r"libcudnn_|libtorch_cuda_linalg|libcusolver|libnvperf|libnvrtc.*(alt|builtins)|^nvidia/.*(/include/|\.(a|bc)$)",
            r"^pyarrow/(include|includes|src|tests)/|^pyarrow/.*\.(pyx|pxd|pxi|lib)$",
            r"arrow_(python_)?flight|libarrow_(s3|gcs|azure)\.so|^pyarrow/_(dataset|flight|substrait)",
            r"^qtawesome/fonts/(?!materialdesignicons6)",
            r"^babel/locale-data/(?!root|en\.|en_US|zh\.|zh_Hans\.|zh_Hans_CN)",
            r"^PySide6/.*translations/(?!qtbase_zh_CN)",
            r"Qt6(Qml|Quick|Pdf|Network|VirtualKeyboard|Egl)|opengl32sw",
            r"plugins/(tls|networkinformation|egldeviceintegrations|generic)/",
            r"plugins/platforms/.*(vnc|eglfs|linuxfb|minimal|vkkhr)",
            r"plugins/imageformats/.*(pdf|tiff|webp|tga|wbmp|gif)",
            r"plugins/platformthemes/.*gtk|virtualkeyboard",
            r"^lib(gtk|gdk|atk|atspi|cairo|pango|epoxy|pixman|harfbuzz|graphite|thai|datrie|fribidi)",  # GTK's
        ]
    )
)
# SQLAlchemy imports a driver by the name in the URL, and compiled drivers hide their own imports.
DRIVER_PACKAGES = ("psycopg", "pymssql", "pymysql", "oracledb", "cryptography")
driver_modules = [name for package in DRIVER_PACKAGES for name in collect_submodules(package)]
driver_modules += ["psycopg_binary.pq", "psycopg_binary._psycopg"]
# Only Windows includes an ODBC driver manager, without which pyodbc cannot be imported.
(driver_modules if sys.platform == "win32" else UNUSED_MODULES).append("pyodbc")
LGPL_PACKAGES = ("asyncua", "docxtpl", "psycopg", "pymssql")  # collected as source files, which users may replace

analysis = Analysis(
    [str(Path(SPECPATH) / "launcher.py")],
    hiddenimports=modules + driver_modules + collect_submodules("chardet"),
    datas=collect_data_files("hydrogui") + collect_data_files("asyncua") + collect_data_files("chardet") + collect_data_files("noto_cjk_sans_otc"),
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    noarchive=is_static_python,
    # numba caches a kernel only if it can find its source, and python-docx finds its templates from that directory.
    module_collection_mode={name: "py" for name in modules if name.endswith("_kernel")}
    | dict.fromkeys(LGPL_PACKAGES, "py")
    | {"docx.parts": "pyz+py"},
)


def prefer_bundled_library(entry):
    """Use Python's own copy of a library, such as a conda environment's libexpat, over the system's older one."""
    name, source, kind = entry
    bundled = Path(sys.base_prefix, "lib", name)
    return (name, str(bundled), kind) if source.startswith(("/lib/", "/usr/lib/")) and bundled.is_file() else entry


def drop_unused(entries):
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]


icon = {"win32": str(BUILD_DIRECTORY / "hydrogui.ico"), "darwin": str(BUILD_DIRECTORY / "hydrogui.icns")}.get(sys.platform)
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in (("hydrogui-window", False), ("hydrogui", True))
]
binaries = drop_unused(map(prefer_bundled_library, analysis.binaries))
collection = COLLECT(*programs, binaries, drop_unused(analysis.datas), name="hydrogui", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        collection,
        name="hydrogui.app",
        icon=icon,
        version=hydrogui.__version__,
        info_plist={"CFBundleExecutable": "hydrogui-window", "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
