"""The queue of files to import, and the page on which an import is reviewed."""

from hydrogui.ui.tabs.data.importing.import_page import ImportPage
from hydrogui.ui.tabs.data.importing.import_queue import (
    ImportQueue,
    ImportRequest,
    list_import_warnings,
    list_removal_warnings,
)

__all__ = ["ImportPage", "ImportQueue", "ImportRequest", "list_import_warnings", "list_removal_warnings"]
