"""The publication exports of the two papers' studies."""

lazy from hydrogui.presentation.study.directory import (
    DOCUMENT_NAMES,
    StudyContent,
    validate_study_directory,
    write_study,
)
lazy from hydrogui.presentation.study.dosing_content import build_dosing_content
lazy from hydrogui.presentation.study.runoff_content import build_runoff_content, describe_station_findings
