"""Scores of issued forecasts by station, lead and year."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.runoff.climatology import Climatology
from hydrogui.core.runoff.evaluation import PassRule, Scores, compute_scores, compute_scores_by_lead
from hydrogui.core.runoff.issues.verification import VerifiedIssue
from hydrogui.core.runoff.results import ForecastPairs


@dataclass(frozen=True, eq=False)
class StationVerification:
    """The issued values of one station that are observed and count in the scores."""

    station: str
    unit: str
    pairs: ForecastPairs
    adjusted_values: FloatArray  # (rows,) NaN without an adjustment
    is_headline: BoolArray  # (rows,)

    def score_all_leads(self, rule: PassRule) -> Scores:
        """The leads of one month share their errors, so the verdict of this and of `score_by_year` is not valid."""
        return compute_scores(self.pairs, rule)

    def score_headline_months(self, rule: PassRule) -> Scores:
        return compute_scores(self.pairs.select_rows(self.is_headline), rule)

    def score_by_lead(self, rule: PassRule) -> dict[int, Scores]:
        return compute_scores_by_lead(self.pairs, rule)

    def score_by_year(self, rule: PassRule) -> dict[int, Scores]:
        """Group by the year of the target month."""
        years = self.pairs.months // 12
        return {year: compute_scores(self.pairs.select_rows(years == year), rule) for year in np.unique(years).tolist()}

    def score_intervals(self, rule: PassRule) -> tuple[Scores, Scores]:
        """Score the issued deciles and climatology's."""
        climatology = self.pairs.climatology
        reference_pairs = replace(self.pairs, forecast=climatology.means, deciles=climatology.deciles)
        return compute_scores(self.pairs, rule), compute_scores(reference_pairs, rule)

    def score_adjustments(self, rule: PassRule) -> tuple[Scores, Scores]:
        """Score the model's values and the forecaster's, on the months that were adjusted."""
        is_adjusted = np.isfinite(self.adjusted_values)
        pairs = self.pairs.select_rows(is_adjusted)
        adjusted_pairs = replace(pairs, forecast=self.adjusted_values[is_adjusted])
        return compute_scores(pairs, rule), compute_scores(adjusted_pairs, rule)


def group_by_station(verified: Sequence[VerifiedIssue]) -> list[StationVerification]:
    """Return one item per station and unit that has a scored value, in the order of their first issues."""
    groups: dict[tuple[str, str], list[VerifiedIssue]] = {}
    for item in verified:
        if item.is_counted.any():
            groups.setdefault((item.issue.station, item.unit), []).append(item)
    stations = []
    for (station, unit), items in groups.items():
        is_counted = np.concatenate([item.is_counted for item in items])
        adjusted_values = np.concatenate([item.adjusted_values for item in items])
        is_headline = np.concatenate([item.pairs.months == item.issue.headline_month for item in items])
        pairs = _concatenate_rows([item.pairs for item in items]).select_rows(is_counted)
        stations.append(StationVerification(station, unit, pairs, adjusted_values[is_counted], is_headline[is_counted]))
    return stations


def _concatenate_rows[T: (ForecastPairs, Climatology)](parts: Sequence[T]) -> T:
    def concatenate_field(name: str) -> Any:
        values = [getattr(part, name) for part in parts]
        return _concatenate_rows(values) if name == "climatology" else np.concatenate(values)

    return type(parts[0])(*(concatenate_field(field.name) for field in fields(parts[0])))
