"""The runoff paper's study: both protocols, the hindcast's decomposition and the sensitivity to K and α."""

lazy from hydrogui.core.runoff.study.execution import RunoffStudy, StationStudy, run_study
lazy from hydrogui.core.runoff.study.sensitivity import Sensitivity
lazy from hydrogui.core.runoff.study.settings import BiasSign, StudySettings
