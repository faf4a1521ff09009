"""Tables, charts, messages and reports of decompositions."""

lazy from hydrogui.presentation.decomposition.charts import build_stacked_chart, format_period
lazy from hydrogui.presentation.decomposition.datasets import build_decomposition_dataset
lazy from hydrogui.presentation.decomposition.report import (
    build_summary_table,
    describe_chart_legend,
    describe_decomposition,
    describe_warnings,
    write_decompositions,
)
