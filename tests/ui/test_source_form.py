from dataclasses import replace

import pytest

from hydrogui.core.dosing import SimulationSettings
from hydrogui.core.dosing.live_plant import LivePlant
from hydrogui.core.sources import OpcUaSettings, UntrustedCertificateError
from hydrogui.storage.source_file import read_source, write_source
from hydrogui.ui.source_form import SourceDialog
from tests.core.sources.test_sql import insert_rows

PLANT = SimulationSettings().describe_plant()


@pytest.fixture
def create_dialog(qtbot, wait_until_idle):
    def create(path=None):
        qtbot.addWidget(dialog := SourceDialog(None, PLANT, path), before_close_func=lambda dialog: dialog.reject())
        dialog.show()
        wait_until_idle(dialog)
        return dialog

    return create


def test_tags_are_browsed_mapped_tested_and_saved(create_dialog, wait_until_idle, set_dialog_paths, tmp_path):
    dialog = create_dialog()
    with LivePlant("opcua", history_hours=1) as server:
        dialog.form.fields["url"].setText(server.settings.url)
        dialog.test_connection()
        wait_until_idle(dialog)
        assert "does not offer" in dialog.notice.text()
        dialog.form.fields["security"].set_value("none")
        dialog.browse_tags()
        wait_until_idle(dialog)
        (branch := dialog.browser.tree.topLevelItem(0)).setExpanded(True)
        wait_until_idle(dialog)
        dialog.save()
        assert "lacks these columns" in dialog.notice.text()
        for index in range(branch.childCount()):
            dialog.browser.tree.setCurrentItem(branch.child(index))
            dialog.browser.activate_current_item()
        dialog.test_connection()
        wait_until_idle(dialog)
    assert "13 of 13" in dialog.notice.text() and float(dialog.table.item(0, 1).text()) > 0
    dialog.browser.filter_field.setText("turbid")
    assert sum(not branch.child(index).isHidden() for index in range(branch.childCount())) == 2
    set_dialog_paths(tmp_path / "source.toml")
    dialog.save()
    wait_until_idle(dialog)
    assert dialog.result() and dialog.settings == read_source(dialog.path) == replace(
        server.settings, interval_seconds=10
    )


def test_editing_registers_preserves_the_keys_without_a_field(create_dialog, wait_until_idle, tmp_path):
    with LivePlant("modbus", history_hours=1) as server:
        tags = server.settings.tags | {"pac": replace(server.settings.tags["pac"], offset=1.5, device_id=3)}
        write_source(
            path := tmp_path / "source.toml", settings := replace(server.settings, tags=tags, timeout_seconds=9)
        )
        dialog = create_dialog(path)
        dialog.table.item(0, 0).setText("x")
        dialog.test_connection()
        assert "raw_ntu" in dialog.notice.text()
        dialog.table.assign_tag("holding:900")
        dialog.test_connection()
        wait_until_idle(dialog)
    assert "12 of 13" in dialog.notice.text() and dialog.table.item(0, 7).text() == "bad"
    dialog.save()
    wait_until_idle(dialog)
    assert read_source(path) == replace(settings, tags=tags | {"raw_ntu": replace(tags["raw_ntu"], address=900)})


def test_a_database_lists_its_tables_and_matches_tags_by_name(create_dialog, wait_until_idle, tmp_path):
    insert_rows(
        path := tmp_path / "history.db", [("2026-03-14 07:00", name, 1.5, 192) for name in ("RAW_NTU", "other")]
    )
    dialog = create_dialog()
    dialog.kind_selector.select_value("sql")
    fields = dialog.form.fields
    fields["url"].setEditText(f"sqlite:///{path.as_posix()}")
    dialog.browse_tags()
    for name, index in (("table", 0), ("time", 1), ("tag", 2), ("value", 3)):
        wait_until_idle(dialog)
        fields[name].setCurrentIndex(index)
        fields[name].activated.emit(index)
    wait_until_idle(dialog)
    assert dialog.table.read_tags() == {"raw_ntu": "RAW_NTU"}


def test_a_certificate_is_trusted_only_by_the_button(create_dialog, monkeypatch):
    dialog, jobs = create_dialog(), []
    monkeypatch.setattr(
        dialog.runner, "run", lambda function, *arguments: jobs.append((function.__name__, *arguments[:2]))
    )
    dialog.form.set_settings(OpcUaSettings(url="opc.tcp://127.0.0.1"))
    dialog.browse_tags()
    dialog.runner.failed.emit(UntrustedCertificateError("Details.", "127.0.0.1:4840", "ab" * 32))
    assert dialog.trust_button.isVisible() and len(jobs) == 1
    dialog.trust_button.click()
    dialog.runner.finished.emit(None)
    assert jobs[1:] == [("trust_certificate", "127.0.0.1:4840", "ab" * 32), jobs[0]]
