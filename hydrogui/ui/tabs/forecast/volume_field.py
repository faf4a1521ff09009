"""The field for the volume with which a season total is compared."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import SeasonForecast, Volume
from hydrogui.state.project import Project
from hydrogui.ui.widgets.controls import create_label, set_tone
from hydrogui.ui.widgets.layout import create_row
from hydrogui.ui.widgets.number_field import NumberField


class VolumeField(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._store, self._station, self._unit = project.forecast, "", ""
        tooltip = _("Type a volume to see the probability that the season total exceeds it.")
        self.number_field, self.unit_label = NumberField(_("Volume to exceed"), tooltip, _("Optional")), create_label()
        self.number_field.setFixedWidth(90)
        self.setLayout(create_row(create_label(self.number_field.name), self.number_field, self.unit_label))
        self.number_field.editingFinished.connect(self._store_volume)

    def show_season(self, station: str, season: SeasonForecast | None) -> None:
        volume = season.volume if season else None
        self._station, self._unit = station, volume.unit if volume else season.total.unit if season else ""
        self.setEnabled(season is not None)
        self.number_field.set_value(volume.value if volume else None)
        self.unit_label.setText(self._unit)
        set_tone(self.unit_label, "")

    def _store_volume(self) -> None:
        try:
            value = self.number_field.value
        except InputError:
            value = -1
        if value is not None and value < 0:
            self.unit_label.setText(_("Type a number that is not negative, such as 1250.5."))
            set_tone(self.unit_label, "error")
            return
        self.unit_label.setText(self._unit)
        set_tone(self.unit_label, "")
        settings = self._store.value.display_settings
        volumes = {station: volume for station, volume in settings.season_volumes.items() if station != self._station}
        if value is not None:
            volumes[self._station] = Volume(value, self._unit)
        if volumes != settings.season_volumes:
            self._store.update(display_settings=replace(settings, season_volumes=volumes))
