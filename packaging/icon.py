"""Render the icon in the Windows and macOS formats: `icon.py OUTPUT_DIRECTORY`."""

import sys
from pathlib import Path

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from hydrogui.core.resources import RESOURCES_DIRECTORY

for suffix, size in (("ico", 256), ("icns", 512)):
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(RESOURCES_DIRECTORY / "icons" / "hydrogui.svg")).render(painter)
    if not image.save(str(Path(sys.argv[1]) / f"hydrogui.{suffix}")):
        sys.exit(f"Qt could not write the .{suffix} icon.")
