"""The bulletin's content, and templates that users have edited or broken."""

import zipfile
from dataclasses import fields, replace
from datetime import date

import docx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import set_language
from hydrogui.core.resources import DOCS_DIRECTORY
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.issues.history import append_issues, create_issues
from hydrogui.core.runoff.issues.records import Adjustment, Withdrawal
from hydrogui.core.runoff.outlook_settings import TypedOutlook
from hydrogui.core.runoff.products.bulletin_settings import BulletinSettings
from hydrogui.core.runoff.products.display import DisplaySettings
from hydrogui.core.runoff.settings import ForecastSettings, ModelSetup
from hydrogui.core.timeseries.months import to_month
from hydrogui.core.timeseries.station_record import StationRecord, StationSeries
from hydrogui.presentation.bulletin.content import build_bulletin
from hydrogui.presentation.bulletin.fields import BulletinFields, StationFields
from hydrogui.presentation.bulletin.phrases import format_amount, format_value
from hydrogui.presentation.bulletin.sources import BulletinSources
from hydrogui.presentation.bulletin.writer import save_default_template, validate_template, write_bulletin
from hydrogui.presentation.runoff.season_history import build_season_history_table
from tests.core.runoff.synthetic import START_MONTH, generate_flows

APRIL, TODAY = to_month(2000, 4), date(2000, 4, 2)
DISPLAY = DisplaySettings(season=(3, 8), basin_stations=("East", "West"))
FLOWS = {"East": generate_flows(243, 0), "West": generate_flows(243, 1)}  # up to March 2000


def build_record(month_count):
    series = [StationSeries(name, START_MONTH, flows[:month_count], "m³/s") for name, flows in FLOWS.items()]
    rain = StationSeries("Rain", START_MONTH, generate_flows(month_count, 2).round() / 25, "mm/d", "precipitation")
    return StationRecord("basin", (*series, rain))


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Issues for March and April. East's April is adjusted to 500 m³/s."""
    issues = ()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYDROGUI_HOME", str(tmp_path_factory.mktemp("home")))
        for record in map(build_record, (242, 243)):
            job = ForecastSettings(models=("lssvm",), include_backtest=True, setup=ModelSetup(predictors=("Rain",)))
            batch = forecast_stations(record, job)
            issues = append_issues(issues, create_issues(batch.forecasts, record, DISPLAY, TODAY))
    adjusted = replace(issues[2], adjustments=(Adjustment(APRIL, 500.0, "planned release", "2000-04-02"),))
    return BulletinSources(batch, record, DISPLAY, issues=(*issues[:2], adjusted, issues[3]))


def read_text(path):
    return "\n".join(paragraph.text for paragraph in docx.Document(path).element.body.xpath("//w:p"))


def write_template(path, *paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(path)
    return path


def test_bulletin_for_next_month_states_the_current_month_and_the_outlook(sources):
    job = replace(sources.batch.settings, include_backtest=False, headline_offset=1, typed_outlook=TypedOutlook(20.0))
    batch = forecast_stations(sources.record, job)
    content = build_bulletin(BulletinSources(batch, sources.record, DISPLAY), TODAY)[0]
    total = format_amount(sum(forecast.mean[0] for forecast in batch.forecasts), "m³/s")
    assert f"April 2000 is not yet complete, and is forecast at {total}" in content.review_text
    assert content.notes.count("+20 %, reliability 0.4") == 1
    assert "not yet complete" not in build_bulletin(sources, TODAY)[0].review_text


def test_review_compares_last_month_with_what_was_issued(sources):
    content = build_bulletin(sources, TODAY)[0]
    assert (content.number, content.last_month, content.target_month) == ("No. 2", "March 2000", "April 2000")
    assert content.stations[0].observed == format_value(FLOWS["East"][-1])
    assert content.stations[0].previous_forecast == format_value(sources.issues[0].forecast.mean[0])
    assert " of 2 (climatology: " in content.review_text
    assert f"(Rain) was {format_value(31 * sources.record['Rain'].values[-1])} mm," in content.review_text


def test_adjustment_is_marked_explained_and_added_to_the_basin(sources):
    content, (east, west) = build_bulletin(sources, TODAY)[0], sources.batch.forecasts
    east_row, west_row, basin_row = content.stations
    assert east_row.forecast.startswith("500*") and "*" not in west_row.forecast
    assert f"adjusted from the model's {format_amount(east.mean[0], 'm³/s')} (planned release)" in content.notes
    assert basin_row.forecast.startswith(format_value(500 + west.mean[0]) + "*")


@pytest.mark.parametrize(
    ("unit", "label", "factor"), [("m³", "× 10⁶ m³", 1e-6), ("10⁹ m³/s", "× 10⁻⁹ × 10⁹ m³/s", 1e9)]
)
def test_table_scales_numbers_that_would_not_fit(sources, unit, label, factor):
    display = replace(DISPLAY, unit=unit)
    content = build_bulletin(replace(sources, display=display), TODAY)[0]
    observed = display.convert_forecast(sources.batch.forecasts[0]).observations.values[-1]
    assert (content.unit, content.stations[0].observed) == (label, format_value(factor * observed))


def test_late_station_is_marked_and_reports_the_target_month(sources):
    east, west = build_record(243).series[:2]
    record = StationRecord("basin", (east, replace(west, values=west.values[:-2])))
    batch = forecast_stations(record, ForecastSettings(models=("lssvm",)))
    content = build_bulletin(BulletinSources(batch, record, DISPLAY), TODAY)[0]
    late = content.stations[1]
    assert (late.name, late.observed, late.forecast) == ("West△", "–", format_value(batch.forecasts[1].mean[2]) + "†")
    assert "West is late: its data end on January 31, 2000" in content.notes
    assert build_bulletin(BulletinSources(batch, record), TODAY)[0].season_months.endswith("January 2001")


def test_successive_issues_show_the_change_in_the_season_total(sources):
    east = sources.batch.forecasts[0]
    total = DISPLAY.summarize_season(east).total
    first, second = build_season_history_table(sources.issues, east, total, DISPLAY).rows
    assert first[1] == pytest.approx(sources.issues[0].season.mean)
    assert second[4:7] == pytest.approx((total.mean, *total.deciles[[0, -1]]))
    assert second[1] == pytest.approx(total.mean + (500 - east.mean[0]) * 30 * 86_400 / 1e8)
    assert second[2] == pytest.approx(second[1] - first[1])
    withdrawn = replace(sources.issues[0], withdrawal=Withdrawal("typing error", "2000-03-02", APRIL - 2))
    march_to_may = replace(DISPLAY, season=(2, 4)).summarize_season(east).total
    first, second = build_season_history_table((withdrawn, sources.issues[2]), east, march_to_may, DISPLAY).rows
    assert first[-1] == "Withdrawn"
    assert second[4] == pytest.approx(march_to_may.mean)
    assert np.isnan([second[2], second[5]]).all()


@pytest.mark.parametrize(("language", "heading"), [("en", "1. Review of last month"), ("zh_CN", "一、上月水情回顾")])
def test_saved_template_gives_the_default_bulletin(sources, tmp_path, language, heading):
    set_language(language)
    save_default_template(tmp_path / "template.docx")
    write_bulletin(tmp_path / "default.docx", sources)
    edited = replace(sources, settings=BulletinSettings(template_path=str(tmp_path / "template.docx")))
    write_bulletin(tmp_path / "edited.docx", edited)
    text = read_text(tmp_path / "default.docx")
    assert text == read_text(tmp_path / "edited.docx")
    assert heading in text and "{" not in text
    with zipfile.ZipFile(tmp_path / "default.docx") as archive:
        assert len([name for name in archive.namelist() if name.startswith("word/charts/chart")]) == 1
    with pytest.raises(InputError, match=r"template\.docx"):
        write_bulletin(tmp_path / "template.docx", edited)


def test_annex_follows_a_template_of_the_bureau(sources, tmp_path):
    template = write_template(tmp_path / "own.docx", "{% for s in stations %}{{ s.name }};{% endfor %}", "{{ chart }}")
    own = BulletinSettings(template_path=str(template), include_annex=True)
    write_bulletin(tmp_path / "out.docx", replace(sources, settings=own))
    text = read_text(tmp_path / "out.docx")
    assert text.startswith("East;West;Basin total;")
    assert all(part in text for part in ("Annex", "Backtest by lead", "Successive issues", "GB/T 22482-2008"))
    assert "Cell" in docx.Document(tmp_path / "out.docx").styles.element.xpath("w:style/@w:styleId")
    with zipfile.ZipFile(tmp_path / "out.docx") as archive:
        assert len(archive.namelist()) == len(set(archive.namelist()))


@settings(max_examples=6)
@given(st.lists(st.sampled_from(["<w:p>", "&", "{{ 7*7 }}", "{% if %}", "</w:t>", "水", "'"]), min_size=1).map("".join))
def test_user_text_stays_text(sources, tmp_path, text):
    template = write_template(tmp_path / "own.docx", "[{{ issuer }}]")
    write_bulletin(
        tmp_path / "out.docx", replace(sources, settings=BulletinSettings(text, template_path=str(template)))
    )
    assert read_text(tmp_path / "out.docx") == f"[{text}]"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ isuer }}", "no field called “isuer”"),
        ("{% for s in stations %}{{ s.flow }}{% endfor %}", "no field called “flow”"),
        ("Issued by {{ issuer } today", "near “Issued by"),
        ("{% for s in stations %}", "endfor"),
        ("{{ issuer.__class__.__mro__ }}", "not permitted"),
        ("{{ 9 ** 9 ** 9 }}", "not permitted"),
        ("{{ issuer + 1 }}", "cannot be used"),
        ("An ordinary letter", "has no field"),
    ],
)
def test_broken_template_is_explained_and_keeps_the_output(sources, tmp_path, text, cause):
    template, output = write_template(tmp_path / "own.docx", "Heading", text), tmp_path / "out.docx"
    output.write_bytes(b"previous")
    with pytest.raises(InputError, match=f"own.docx.*{cause}"):
        validate_template(template)
    with pytest.raises(InputError, match=cause):
        write_bulletin(output, replace(sources, settings=BulletinSettings(template_path=str(template))))
    assert output.read_bytes() == b"previous"


def test_unreadable_templates_are_rejected(tmp_path):
    (tmp_path / "old.docx").write_bytes(b"\xd0\xcf\x11\xe0")
    for name, size in (("foreign.docx", 1), ("large.docx", 51 * 2**20)):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("data", bytes(size))
    causes = {"old": "not a Word", "foreign": "not a Word", "large": "50 MB", "absent": "could not be read"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            validate_template(tmp_path / f"{name}.docx")


def test_number_date_and_remarks_do_not_carry_over_to_the_next_issue():
    april = BulletinSettings("Bureau", issue_date=date(2000, 3, 25), number="4", bulletin_date=TODAY, remarks="Dry")
    assert april.for_issue(date(2000, 3, 25)) == april
    assert april.for_issue(date(2000, 4, 25)) == BulletinSettings("Bureau", issue_date=date(2000, 4, 25))


def test_manual_lists_every_field():
    manual = (DOCS_DIRECTORY / "bulletin.md").read_text(encoding="utf-8")
    assert [
        field.name for field in (*fields(BulletinFields), *fields(StationFields)) if f"`{field.name}`" not in manual
    ] == []
