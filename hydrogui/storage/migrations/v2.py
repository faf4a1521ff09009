"""Format 1 to format 2."""

import base64
import io
import json
from typing import Any

import numpy as np
lazy from safetensors.numpy import load as load_tensors
lazy from safetensors.numpy import save as save_tensors

from hydrogui.storage.migrations import v2_names
from hydrogui.storage.migrations.renaming import rename_keys
from hydrogui.storage.model_container import ModelContainer


def migrate_model(container: ModelContainer) -> ModelContainer:
    document = rename_keys(json.loads(container.document), v2_names.DOSING_MODEL)
    tensors = {
        ".".join(v2_names.TENSOR_COMPONENTS.get(component, component) for component in name.split(".")): tensor
        for name, tensor in load_tensors(container.weights).items()
    }
    return ModelContainer(2, json.dumps(document), save_tensors(tensors))


def migrate_project(members: dict[str, bytes]) -> dict[str, bytes]:
    """Rename keys, and move each model to a member of its own, in format 1: it is migrated when it is decoded."""
    document = rename_keys(json.loads(members["content.json"]), v2_names.PROJECT_STATE)
    _expand_climatologies(document)
    if file := document["station_data"]:
        edits = {key: file.pop(key) for key in ("corrections", "unit_overrides", "kind_overrides")}
        document["station_data"] = {"files": [file], **edits}
    _number_issues(document["forecast"]["issues"])
    models, document["dosing"]["models"] = document["dosing"]["models"], {}
    members = members | {"content.json": json.dumps(document).encode()}
    for method, model in models.items():
        weights, model["weights"] = base64.urlsafe_b64decode(model["weights"]), ""
        members[f"models/{method}.hgdose"] = ModelContainer(1, json.dumps(model), weights).to_bytes()
    return members


def _number_issues(issues: list[Any]) -> None:
    """Give one number to consecutive issues of one day for different stations. The headline month was lead 1."""
    number, issue_date = 0, ""
    stations: set[str] = set()
    for issue in issues:
        forecast = issue["forecast"]
        if issue["issue_date"] != issue_date or forecast["station"] in stations:
            number, issue_date, stations = number + 1, issue["issue_date"], set()
        stations.add(forecast["station"])
        issue |= {"number": number, "headline_month": forecast["last_observed_month"] + 1, "recorded_date": issue_date}


def _expand_climatologies(node: Any) -> None:
    """Replace the 12 rows of each backtest's climatology with one row per pair. Its length is taken as 30 years."""
    if isinstance(node, dict) and isinstance(climatology := node.get("climatology"), dict) and "months" in node:
        calendar_months = _decode_array(node["months"]) % 12
        rows = {name: _decode_array(array)[calendar_months] for name, array in climatology.items()}
        rows["year_counts"] = np.full(len(calendar_months), 30, np.int64)
        node["climatology"] = {name: _encode_array(array) for name, array in rows.items()}
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            _expand_climatologies(child)


def _decode_array(text: str) -> Any:
    return np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False)


def _encode_array(array: Any) -> str:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return base64.b64encode(buffer.getvalue()).decode()
