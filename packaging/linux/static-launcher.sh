#!/bin/sh
# Starts an app that was built with a Python that has no shared library. It works without PATH and through a symlink.
internal=$(command -p dirname "$(command -p readlink -f "$0")")/_internal
LD_LIBRARY_PATH=$internal${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$internal/static-python" -m hydrogui "$@"
