"""The fields of a bulletin template. Bureaus' templates depend on these names. Every value is formatted text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class StationFields:
    name: str = ""  # with the mark of a late station, and the unit if the stations' units differ
    unit: str = ""
    observed: str = ""  # last month
    observed_anomaly: str = ""
    previous_forecast: str = ""  # issued for last month
    forecast: str = ""  # with the marks of an adjustment and of its skill
    model_forecast: str = ""
    adjustment_reason: str = ""
    interval: str = ""  # 10–90 %
    p5: str = ""
    p25: str = ""
    p75: str = ""
    p95: str = ""
    normal: str = ""
    anomaly: str = ""
    anomaly_class: str = ""
    season_total: str = ""
    season_interval: str = ""
    season_anomaly: str = ""


@dataclass(frozen=True)
class BulletinFields:
    title: str = ""
    issuer: str = ""
    number: str = ""
    date: str = ""
    prepared_by: str = ""
    reviewed_by: str = ""
    approved_by: str = ""
    remarks: str = ""
    last_month: str = ""
    target_month: str = ""
    season_months: str = ""
    unit: str = ""  # empty if the stations' units differ
    season_unit: str = ""
    review_text: str = ""
    forecast_text: str = ""
    season_text: str = ""
    notes: str = ""
    stations: list[StationFields] = field(default_factory=list)  # followed by the basin total, if it adds several
