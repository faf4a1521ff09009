"""Alarms on the measured water, the dose feed and the sensors, as a past-only function of the model and the log."""

lazy from hydrogui.core.dosing.alarms.alarm import (
    ALARM_CAUSES,
    ALARM_CODES,
    BLOCKING_CODES,
    Alarm,
    create_connection_alarm,
)
lazy from hydrogui.core.dosing.alarms.detection import detect_alarms, flag_violations
lazy from hydrogui.core.dosing.alarms.timeline import AlarmTimeline
