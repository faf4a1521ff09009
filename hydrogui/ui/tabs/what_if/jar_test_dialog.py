"""The dialog that enters a jar test."""

from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing import JarTest, WhatIfResult
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import format_column_title, sort_raw_columns
from hydrogui.ui.widgets.controls import create_label
from hydrogui.ui.widgets.dose_dialog import EntryDialog, select_readings
from hydrogui.ui.widgets.layout import create_form, create_grid
from hydrogui.ui.widgets.number_field import NumberField

_JAR_COUNT = 8


class JarTestDialog(EntryDialog):
    def __init__(self, parent: QWidget, plant: Plant, result: WhatIfResult) -> None:
        self._column = sort_raw_columns(plant)[0]
        self.raw_water_field = field = NumberField(format_column_title(plant, self._column))
        names = (_("Dose (mg/L)"), _("Settled turbidity (NTU)"))
        self.jar_fields = [(NumberField(names[0]), NumberField(names[1])) for _jar in range(_JAR_COUNT)]
        rows = [(create_label(_("Jar {number}").format(number=n)), *jar) for n, jar in enumerate(self.jar_fields, 1)]
        grid = create_grid([None, *(create_label(name, "secondary") for name in names)], *rows)
        hint = _("The test is drawn on the curve for water like this, and is used the next time the model is trained.")
        items = (create_label(hint, "secondary", wrap=True), create_form((field.name, field)), grid)
        super().__init__(parent, _("Add a jar test"), _("Add"), *items)
        faulty_columns = {item.column for item in result.warnings if item.problem not in ("out-of-range", "jump")}
        self._readings = select_readings(result, faulty_columns)
        field.set_value(self._readings.get(self._column), digits=4)

    def read_entry(self) -> JarTest:
        rows = [(dose.value, turbidity.value) for dose, turbidity in self.jar_fields]
        jars = sorted((dose, turbidity) for dose, turbidity in rows if dose is not None and turbidity is not None)
        if len(jars) < 2 or any(row.count(None) == 1 for row in rows):
            raise InputError(_("Fill in at least two jars, each with its dose and its turbidity."))
        if (reading := self.raw_water_field.value) is None:
            raise InputError(_("Fill in {name} for the water that was tested.").format(name=self.raw_water_field.name))
        doses, turbidities = zip(*jars, strict=True)
        return JarTest(self._readings | {self._column: reading}, doses, turbidities)
