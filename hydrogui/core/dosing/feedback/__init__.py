"""What the measured outlet at recent doses shows about the dose that is needed, and about the sensors and the feed.

Durations are in periods (see `count_period_steps`). An array's row is known once that row's readings are, and every
filter has a finite window, so that `count_history_steps` earlier rows determine it.
"""

lazy from hydrogui.core.dosing.feedback.assessment import Assessment, assess_log, count_history_steps
lazy from hydrogui.core.dosing.feedback.filters import (
    compute_decayed_mean,
    compute_decayed_sum,
    count_consecutive_readings,
    count_period_steps,
    latch_condition,
    shift_flags,
)
lazy from hydrogui.core.dosing.feedback.requirement import DoseRequirement
lazy from hydrogui.core.dosing.feedback.sensor_noise import estimate_step_noise
