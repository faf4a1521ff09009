"""The entry point: dispatch to a command, the self-test or the window."""

import atexit
import gc
import io
import multiprocessing
import os
import sys

lazy from hydrogui import app, cli, self_test


def main() -> int:
    multiprocessing.freeze_support()
    atexit.register(gc.freeze)  # collecting numba's and torch's objects at exit takes 0.25 s
    gc.set_threshold(100_000)  # collecting them during import takes 0.1 s
    # `core.parallel` uses the cores. By default NumPy and SciPy each start a BLAS pool too, whose threads busy-wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows code page may lack ³ or a station's name
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:]
    if cli.is_command(arguments):
        return cli.main(arguments)
    return self_test.main() if arguments[:1] == ["self-test"] else app.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
