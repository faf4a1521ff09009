"""The form that edits a live source's SOURCE.toml."""

lazy from hydrogui.ui.source_form.dialog import SourceDialog
