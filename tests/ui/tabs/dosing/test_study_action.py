from hydrogui.ui.tabs.dosing import DosingTab


def test_action_writes_the_study(create_tab, project, trained_state, wait_until_idle, set_dialog_paths, tmp_path):
    project.dosing.set(trained_state)
    tab = create_tab(DosingTab)
    set_dialog_paths(tmp_path)
    dialog = tab.study_action.open_dialog()
    dialog.width_spin_box.setValue(85)
    for name in ("png", "tiff", "svg"):
        dialog.format_checkboxes[name].setChecked(False)
    dialog.accept()
    wait_until_idle(tab)
    assert tab.notice.text() == ""
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == [
        *(f"figure{number}.pdf" for number in (2, 3, 4, 5)),
        "study.docx",
        "study.xlsx",
    ]
    assert project.dosing.value.models == trained_state.models
