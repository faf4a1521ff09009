"""The commands of the Help menu."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QWidget

from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.i18n import _, get_language
from hydrogui.core.resources import DOCS_DIRECTORY
from hydrogui.core.version import __version__
from hydrogui.ui.widgets.layout import create_column


def show_about_dialog(parent: QWidget) -> None:
    paragraphs = (
        f"<h3>hydrogui {__version__}</h3>",
        _("Monthly runoff forecasts and coagulant dosing advice."),
        _("It advises. It never writes to plant controls, and it uses no network."),
        _("The runoff method follows Lü, Zhao, Sang, Zhu and Zhang; the dosing method, Liu, Zhou, Zhang and Chen."),
        _("The sample river flows are from the U.S. Geological Survey. The sample plant is simulated."),
        _("Built with Qt for Python, under the GNU LGPL version 3, and other open-source libraries."),
    )
    QMessageBox.about(parent, _("About hydrogui"), "".join(f"<p>{text}</p>" for text in paragraphs))


def show_user_guide(parent: QWidget) -> None:
    browser = QTextBrowser()
    browser.document().setDocumentMargin(20)
    browser.setSource(QUrl.fromLocalFile(DOCS_DIRECTORY / ("guide.zh.md" if get_language() == "zh_CN" else "guide.md")))
    dialog = QDialog(parent)
    dialog.setWindowTitle(_("User guide"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(create_column(browser))
    dialog.resize(860, 620)
    dialog.show()


def open_log_directory() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(ensure_user_directory()))
