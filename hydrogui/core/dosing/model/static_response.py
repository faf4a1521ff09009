"""Net2's response curve for raw water alone, without the correction from recent outlet readings."""

import numpy as np
import torch

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.model.advisor import Advisor
from hydrogui.core.dosing.model.networks import GuardedNet2, use_single_thread
from hydrogui.core.dosing.model.predictor import get_networks

_BATCH_SIZE = 512


def predict_static_response(
    advisor: Advisor, raw: FloatArray, trend: FloatArray, relative_doses: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return a guarded ensemble's scaled turbidities (rows, doses, outlets), and their mixing weights (outlets, lags).

    `raw` (rows, raw columns) is scaled, and the log doses are `trend` (rows,) + `relative_doses` (doses,).
    """
    curves = [net.response for net in get_networks(advisor).members if isinstance(net, GuardedNet2)]
    outlets = torch.from_numpy(np.flatnonzero(advisor.plant.turbidity_mask))

    def predict_batch(inputs: torch.Tensor, trends: torch.Tensor) -> torch.Tensor:
        doses, centers = (trends[:, None] + torch.from_numpy(relative_doses))[..., None, None], []
        for curve in curves:
            demand, level, gain = (values[:, None, outlets] for values in curve.predict_parameters(inputs, trends))
            centers.append(level + gain * curve(doses - demand, outlets)[0])
        return torch.stack(centers).mean(0)

    with use_single_thread(), torch.inference_mode():
        batches = (torch.from_numpy(np.nan_to_num(values)).split(_BATCH_SIZE) for values in (raw, trend))
        center = torch.cat(list(map(predict_batch, *batches, strict=True)))
        return center.numpy(), torch.stack([curve.mixing_weights[outlets] for curve in curves]).mean(0).numpy()
