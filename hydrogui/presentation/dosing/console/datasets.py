"""The columns of `hydrogui dosing monitor`."""

import numpy as np

from hydrogui.core.dosing import PlantStatus
from hydrogui.core.dosing.plant import Plant
from hydrogui.presentation.datasets import Dataset
from hydrogui.presentation.dosing.console.instruction import has_instruction
from hydrogui.presentation.dosing.datasets import flag_simulated


def build_status_dataset(plant: Plant, status: PlantStatus) -> Dataset:
    """Build one row: the advice, the active alarms, and each column's newest reading. Unknown cells are empty."""
    advice, readings = status.advice, status.log.newest_readings
    codes = dict.fromkeys(record.alarm.code for record in status.alarm_records if not record.cleared)
    cells = {
        "dose": advice and advice.dose,
        "status": advice and advice.status,
        "instruction": advice.instruction if advice and has_instruction(advice) else None,
        "alarms": " ".join(codes),
    } | {f"{column}_measured": readings[column].value if column in readings else None for column in plant.columns}
    dataset = [(name, np.array([value], object)) for name, value in cells.items()]
    return flag_simulated([("time", np.array([status.time], "datetime64[s]")), *dataset], status.log.simulated)
