"""Decode the numbers that stand for something else, and apply the scale of a unit such as 0.1 mm."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.tables.parsing import split_scale, split_unit
from hydrogui.core.tables.profiles import CodeRange, Profile
from hydrogui.core.tables.stations.segments.description import Description
from hydrogui.core.tables.stations.sentinels import mask_known_sentinels
from hydrogui.core.tables.stations.source_series import ImportNote

_MIN_CODE_RATIO = 1.5  # of a code to the largest measurement, for a profile that only its codes identify


def decode_values(
    raw: FloatArray,
    cell_ids: IntArray,
    description: Description,
    profiles: Sequence[Profile],
    missing: tuple[float, ...],
) -> tuple[FloatArray, str, list[ImportNote]]:
    """Return the values, shaped like `raw`, their unit, and notes on what was changed."""
    kind, unit, codes, notes = description.quantity.kind, description.unit, description.rule.codes or (), []
    if profile := next((p for p in profiles if kind in p.codes and _has_codes(raw, p.codes[kind])), None):
        codes = (*codes, *profile.codes[kind])
        notes.append(ImportNote("profile_codes", int(cell_ids[_match_codes(raw, codes)][0]), text=profile.name))
        if not unit and not (raw % 1 > 0).any():
            unit = split_unit(f"({profile.integer_unit})")[1]
    is_code = _match_codes(raw, codes) if codes else None
    values = raw if is_code is None else np.where(is_code, np.nan, raw)
    values = mask_known_sentinels(values.ravel(), kind, missing).reshape(raw.shape)
    unit_scale, unit = split_scale(unit)
    if (scale := unit_scale * (description.rule.scale or 1)) != 1:
        values = values / (1 / scale)  # 3 / 10 is 0.3, whereas 3 * 0.1 is not
        notes.append(ImportNote("scaled", int(cell_ids.flat[0]), text=f"{scale:g}"))
    for code in codes:
        if code.scale is not None:
            values = np.where(_match_codes(raw, [code]), np.round((raw - code.first) * code.scale, 9), values)
    if is_code is not None and (is_decoded := is_code & ~np.isnan(values)).any():
        text = f"{raw[is_decoded][0]:.10g} = {values[is_decoded][0]:g}"
        notes.append(ImportNote("decoded", int(cell_ids[is_decoded][0]), text=text, count=int(is_decoded.sum())))
    if (is_sentinel := np.isnan(values) & ~np.isnan(raw)).any():
        text = f"{raw[is_sentinel][0]:g}"
        notes.append(ImportNote("code", int(cell_ids[is_sentinel][0]), text=text, count=int(is_sentinel.sum())))
    return values, unit, notes


def _match_codes(values: FloatArray, codes: Sequence[CodeRange]) -> BoolArray:
    masks = [(values >= code.first) & (values <= (code.first if code.last is None else code.last)) for code in codes]
    return np.any(masks, axis=0)


def _has_codes(values: FloatArray, codes: Sequence[CodeRange]) -> bool:
    """Whether some values are `codes`, and all others are far below those."""
    if np.fmax.reduce(values, axis=None, initial=-np.inf) < min(code.first for code in codes):
        return False
    if not (is_code := _match_codes(values, codes)).any():
        return False
    return bool(values[is_code].min() > _MIN_CODE_RATIO * np.fmax.reduce(values[~is_code], initial=0))
