"""The columns of `hydrogui verify`."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.runoff.issues import VerifiedIssue
from hydrogui.presentation.datasets import Dataset, build_station_columns, concatenate_datasets, to_month_column
from hydrogui.presentation.runoff import DECILE_COLUMNS


def build_verification_dataset(verified: Sequence[VerifiedIssue]) -> Dataset:
    """Build one row per issue, station and month, in the order of issue. `verified` is not empty."""
    return concatenate_datasets([_build_issue_rows(item) for item in verified])


def _build_issue_rows(item: VerifiedIssue) -> Dataset:
    issue, pairs, count = item.issue, item.pairs, len(item.pairs.months)
    adjustments = map(issue.get_adjustment, pairs.months.tolist())
    return [
        *build_station_columns(issue.station, count),
        ("issued", np.full(count, np.datetime64(issue.issue_date, "D"))),
        ("month", to_month_column(pairs.months)),
        ("lead", pairs.leads),
        ("forecast", pairs.forecast),
        *zip(DECILE_COLUMNS, pairs.deciles.T, strict=True),
        ("observed", pairs.observed),
        ("unit", np.full(count, item.unit, object)),
        ("climatology", pairs.climatology.means),
        ("adjusted", item.adjusted_values),
        ("adjustment_reason", np.array([entry.reason if entry else "" for entry in adjustments], object)),
        ("number", np.full(count, issue.number)),
        ("status", np.full(count, item.status, object)),
        ("withdrawal_reason", np.full(count, issue.withdrawal.reason if issue.withdrawal else "", object)),
        ("scored", item.is_counted),
    ]
