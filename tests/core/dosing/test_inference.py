from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.plant.draft import INLET_ROLES, PlantDraft, create_draft
from hydrogui.core.dosing.plant.inference import infer_roles
from hydrogui.core.dosing.plant.standards import MEASURES
from hydrogui.core.errors import InputError
from hydrogui.storage.plant_file import read_plant, write_plant
from hydrogui.workers.dosing_jobs import cache_plant, open_logs, resurvey_logs

CHINESE_ROLES = {
    "原水pH值": "raw",
    "溶解氧": "raw",
    "高锰酸盐指数": "raw",
    "进厂水流量(m³/h)": "flow",
    "原水浊度": "raw_turbidity",
    "PAC流量(L/h)": "",
    "聚合氯化铝投加量(mg/L)": "dose",
    "沉淀池出水浊度": "settled_turbidity",
    "滤后浊度": "",
    "出厂水浊度": "turbidity",
    "出厂水pH": "ph",
    "出厂水余氯": "chlorine",
    "出厂水流量": "",
    "加氯量": "",
    "清水池液位": "",
}
ENGLISH_ROLES = {
    "RawNTU": "raw_turbidity",
    "Water Temp (°C)": "raw",
    "Polymer dose": "",
    "Chlorine dose (mg/L)": "",
    "Alum pump L/h": "",
    "Alum dose mg/L": "dose",
    "Finished flow": "flow_only",
    "FinishedpH": "ph",
    "out_cl2": "chlorine",
    "Residual Al": "aluminium",
    "CFE turbidity": "turbidity",
}


@pytest.mark.parametrize("roles", [CHINESE_ROLES, ENGLISH_ROLES])
def test_roles_inferred_from_headers(roles):
    assert infer_roles(dict.fromkeys(roles, 5.0)) == roles


def test_turbidity_role_inferred_from_magnitude():
    assert infer_roles({"Turbidity A": 0.1, "Turbidity B": 20}) == {
        "Turbidity A": "turbidity",
        "Turbidity B": "raw_turbidity",
    }


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from([*INLET_ROLES, *MEASURES])), max_size=12))
def test_any_role_assignment_is_rejected_or_round_trips(tmp_path_factory, assignments):
    draft = PlantDraft("time", roles={"a": "raw", "b": "dose", "c": "turbidity"})
    for column, role in assignments:
        draft = draft.with_role(column, role)
    assert max(len(draft.select_columns("dose")), len(draft.select_columns("flow", "flow_only"))) <= 1
    try:
        plant = draft.to_plant()
    except InputError:
        required_roles = (("dose",), MEASURES, ("raw", "raw_turbidity", "flow"))
        assert not all(draft.select_columns(*roles) for roles in required_roles)
        return
    write_plant(path := tmp_path_factory.mktemp("plant") / "plant.toml", plant)
    assert create_draft(read_plant(path)).to_plant() == plant


@pytest.fixture
def log_path(tmp_path):
    rows = [f"2024-07-{day} {hour}:00,9,{hour + 10},0.2,900\n" for day in (13, 14) for hour in range(0, 24, 2)]
    (path := tmp_path / "log.csv").write_text("时间,原水浊度,矾耗,出厂浊度,流量(m³/d)\n" + "".join(rows), "gb18030")
    return path


def test_plant_file_takes_precedence_over_cache_and_inference(log_path):
    opened = open_logs([log_path])
    plant = opened.draft.to_plant()
    assert (opened.plant_path, plant.step_seconds, plant.flow.unit) == (None, 7200, "m3/d")
    assert opened.draft.is_dose_range_provisional and plant.to_log_layout().forward_filled == ("矾耗",)
    cache_plant(opened.files.survey, plant, is_dose_range_provisional=True)
    assert open_logs([log_path]).draft.is_dose_range_provisional
    cache_plant(opened.files.survey, replace(plant, name="cached"))
    assert open_logs([log_path]).draft.name == "cached"
    assert not open_logs([log_path]).draft.is_dose_range_provisional
    write_plant(log_path.with_suffix(".toml"), replace(plant, name="adjacent"))
    assert open_logs([log_path]).draft.name == "adjacent"


def test_unreadable_adjacent_description_is_reported(log_path):
    log_path.with_suffix(".toml").write_text("[dose", encoding="utf-8")
    assert "not valid TOML" in open_logs([log_path]).ignored_plant_error


@pytest.mark.parametrize("header", ["Alum pump L/h", "PAC (kg/h)", "加矾量(升/时)", "Coagulant pump Hz"])
def test_feed_rate_column_is_not_a_dose(header):
    assert infer_roles({header: 20.0}) == {header: ""}


@pytest.mark.parametrize(
    ("header", "basis"), [("PAC", "product"), ("PAC (mg/L as Al₂O₃)", "Al2O3"), ("Alum dose mg/L as Al", "Al")]
)
def test_basis_is_read_from_header_and_flow_unit_is_not_guessed(log_path, header, basis):
    text = log_path.read_text("gb18030").replace("矾耗", header).replace("(m³/d)", "")
    log_path.write_text(text, "utf-8")
    plant = open_logs([log_path]).draft.to_plant()
    assert (plant.dose.basis, plant.flow.unit) == (basis, "")


def test_changing_encoding_infers_roles_again(log_path):
    opened = open_logs([log_path])
    misdecoded = resurvey_logs(opened.files, replace(opened.draft, encoding="latin-1"))
    assert "原水浊度" not in misdecoded.files.survey.medians
    assert (
        resurvey_logs(misdecoded.files, replace(misdecoded.draft, encoding="gb18030")).draft.roles == opened.draft.roles
    )


@pytest.mark.parametrize("file", ["cornell_4h.csv", "otoro.tsv"])
def test_inferred_draft_matches_real_plant_file(shared, tmp_path, file):
    (tmp_path / file).write_bytes((shared / "dosing" / file).read_bytes())
    inferred = open_logs([tmp_path / file]).draft
    expected = create_draft(read_plant((shared / "dosing" / file).with_suffix(".toml")))
    assert expected.roles.items() <= inferred.roles.items()
    for field in ("time", "step_seconds", "delay_seconds", "flow_unit"):
        assert getattr(inferred, field) == getattr(expected, field)
