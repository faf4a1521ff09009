"""The decomposition controls that the Decompose and Compare tabs share."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from hydrogui.core.decomposition import DecompositionTuning
from hydrogui.core.i18n import _
from hydrogui.state.store import Store
from hydrogui.ui.widgets.controls import ValueComboBox


class MatchCeemdanCheckBox(QCheckBox):
    """Selects the parameter source "ceemdan". Clearing it restores the stored K as a manual choice."""

    def __init__(self, tuning: Store[DecompositionTuning]) -> None:
        super().__init__(_("K: as many as CEEMDAN finds"))
        self._tuning = tuning
        self.setToolTip(_("The paper's choice of VMD's number of modes. It applies on every tab."))
        self._refresh()
        self.toggled.connect(self._on_toggled)
        tuning.changed.connect(self._refresh)

    def _on_toggled(self, is_checked: bool) -> None:
        self._tuning.update(parameter_source="ceemdan" if is_checked else "manual")

    def _refresh(self) -> None:
        with QSignalBlocker(self):
            self.setChecked(self._tuning.value.parameter_source == "ceemdan")


def create_variant_selector() -> ValueComboBox:
    variants = {"improved": _("Improved (2014)"), "original": _("Original (2011)")}
    return ValueComboBox(variants, _("The CEEMDAN of Colominas et al. (2014), or of Torres et al. (2011)."))
