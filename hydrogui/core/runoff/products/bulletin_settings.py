"""What a bulletin states besides the forecasts."""

from dataclasses import dataclass, replace
from datetime import date


@dataclass(frozen=True)
class BulletinSettings:
    issuer: str = ""
    title: str = ""  # empty for the default masthead
    prepared_by: str = ""
    reviewed_by: str = ""
    approved_by: str = ""
    template_path: str = ""  # empty for the default template
    include_annex: bool = False
    issue_date: date | None = None  # of the forecast for which the remaining fields were entered
    number: str = ""  # empty for the number in the issued record
    bulletin_date: date | None = None  # None for the day of writing
    remarks: str = ""

    def for_issue(self, issue_date: date) -> BulletinSettings:
        """Discard the number, date and remarks of an earlier issue, so that they are never printed again."""
        if self.issue_date == issue_date:
            return self
        return replace(self, issue_date=issue_date, number="", bulletin_date=None, remarks="")
