"""The action and the dialog that export a study, which the Compare and Dosing tabs share."""

lazy from hydrogui.ui.study.action import StudyAction
lazy from hydrogui.ui.study.dialog import StudyDialog
