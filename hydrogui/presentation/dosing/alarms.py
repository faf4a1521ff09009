"""Says what each alarm means and what to check, in an operator's words."""

from hydrogui.core.dosing.alarms import Alarm
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.i18n import N_, _
from hydrogui.presentation.dosing import labels

ALARM_LABELS = {
    "outlet-limit": N_("Outlet outside its limit"),
    "dose-feed": N_("Dose feed lost"),
    "sensor-conflict": N_("Sensors disagree"),
    "stale-data": N_("Readings out of date"),
    "drift": N_("Dose need has changed"),
}
_CHECK_OTHER_MEASURE = N_(
    "Confirm it with a sample, check the chemical feed that controls it, and tell the supervisor."
)
# By cause: what happened, and what to check.
ALARM_TEMPLATES = {
    "feed-stopped": (
        N_("Water is flowing, but little or no coagulant is being dosed."),
        N_("Check the dosing pump, its power and the tank level. Start the standby pump at the dose shown."),
    ),
    "feed-ineffective": (
        N_("The treated water has clouded suddenly, as if no coagulant were reaching it."),
        N_(
            "Check that the pump is delivering: tank level, valves, air lock, a blocked or broken line. If it is, "
            "check the outlet turbidimeter and run a jar test."
        ),
    ),
    "raw-contradicted": (
        N_("{column} shows no rise, but other readings show that the water has worsened."),
        N_("Measure the raw water by hand and type it into What-if. Check the turbidimeter and its sample line."),
    ),
    "turbidity-high": (
        N_("{column} is above its limit."),
        N_("Check the dose feed, the floc and the filters. Confirm it with a sample, and tell the supervisor."),
    ),
    "above-limit": (N_("{column} is above its limit."), _CHECK_OTHER_MEASURE),
    "below-limit": (N_("{column} is below its limit."), _CHECK_OTHER_MEASURE),
    "outlet-implausible": (
        N_("{column} reads far lower than this raw water and dose can explain."),
        N_("Compare it with a sample. Check that water flows through the turbidimeter, and clean it."),
    ),
    "connection-lost": (
        N_("The connection to the plant's readings is lost."),
        N_("Check the network and the server. Until it is back, dose by the plant's own instruments."),
    ),
    "log-stale": (
        N_("No new readings are arriving."),
        N_("Check the data source and the clocks. Until readings return, dose by the plant's own instruments."),
    ),
    "reading-missing": (
        N_("{column} has no valid reading."),
        N_("Check the instrument, its power and its cable. Measure by hand until it is back."),
    ),
    "reading-frozen": (
        N_("{column} has stopped changing, so its sensor may be stuck."),
        N_("Compare it with a sample. Check the sample line, and that the instrument is not on hold."),
    ),
    "demand-higher": (
        N_("The same raw water needs clearly more coagulant than it did a few days ago."),
        N_("Check the strength of the last delivery, the dilution and the pump's calibration. Run a jar test."),
    ),
    "demand-lower": (
        N_("The same raw water seems to need clearly less coagulant than it did a few days ago."),
        N_("Compare the outlet turbidimeter with a sample. Check the strength of the last delivery and the dilution."),
    ),
}
_LOW_PH_CHECK = N_(
    "Confirm it with a sample, and check the alkali feed and for an overdose: coagulant lowers pH. Tell the supervisor."
)


def describe_alarm(plant: Plant, alarm: Alarm) -> tuple[str, str]:
    """Return what happened, with the measured value, and what to check."""
    event, check = ALARM_TEMPLATES[alarm.cause]
    text = _(event).format(column=labels.format_column_name(plant, alarm.column) if alarm.column else "")
    if alarm.value is None or alarm.code == "drift" or alarm.cause == "feed-ineffective":
        return text, _(check)
    value = labels.format_reading(plant, alarm.column, alarm.value)
    if alarm.code != "outlet-limit":
        return _("{event} Last reading: {value}.").format(event=text, value=value), _(check)
    outlet = plant.get_outlet(alarm.column)
    template = _("{event} Last reading: {value}; limit {limit}.")
    check = _LOW_PH_CHECK if (outlet.measure, alarm.cause) == ("ph", "below-limit") else check
    return template.format(event=text, value=value, limit=labels.format_limit(plant, outlet)), _(check)
