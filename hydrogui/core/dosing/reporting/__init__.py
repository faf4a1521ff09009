"""A plant's monthly report: compliance, coagulant use, and how the advice and the alarms were used."""

lazy from hydrogui.core.dosing.reporting.advice_review import FOLLOWED_TOLERANCE, AdviceReview
lazy from hydrogui.core.dosing.reporting.compliance import Compliance, OutletReport
lazy from hydrogui.core.dosing.reporting.monthly import MonthlyReport, build_monthly_report, get_month_period
