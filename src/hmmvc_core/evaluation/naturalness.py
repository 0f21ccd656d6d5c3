"""The mean opinion score that Distill-MOS (Stahl and Gamper, 2025) predicts for speech.

The weights are those of the `distillmos` package. Importing it needs torchaudio, which fails to
load beside a CPU build of torch, so the few layers before its transformer are applied here.
"""

import math
from importlib.metadata import distribution
from typing import Any

import numpy as np

from hmmvc_core.arrays import Floats
from hmmvc_core.pretrained import loaded_once

_WEIGHTS = "distillmos/weights/distill_mos_v7.pt"
_SEGMENT, _SEGMENT_HOP = 122_880, 16_000  # Samples: the network hears 7.68 s at once.
_MOST_OVERLAPPED = 16  # Segments. In a longer recording they overlap less, to bound the cost.
_WINDOW, _HOP = 320, 160
_COMPRESSION = 0.3
_STRIDES = (1, 1), (2, 1), (2, 1), (2, 1), (2, 1), (2, 2)  # In frequency and in time.


def predicted_mos(wave: Floats) -> float:
    """Predict listeners' opinion of a waveform at 16 kHz, from 1 (bad) to 5 (excellent)."""
    wave = np.pad(wave.astype(np.float32), (0, max(0, _SEGMENT - len(wave))))
    spare = len(wave) - _SEGMENT
    count = min(math.ceil(spare / _SEGMENT_HOP) + 1, _MOST_OVERLAPPED)
    starts = np.linspace(0, spare, max(count, math.ceil(len(wave) / _SEGMENT))).astype(int)
    return 1 + 4 * float(np.mean([_quality(wave[start : start + _SEGMENT]) for start in starts]))


def _quality(segment: Floats) -> float:
    """From 0 to 1."""
    convolutions, transformer = _network()
    import torch
    from torch.nn import functional

    segment = np.pad(segment / (np.abs(segment).max() + 1e-8), (_WINDOW - _HOP) // 2, "reflect")
    with torch.inference_mode():
        window = torch.hann_window(_WINDOW)
        spectra = torch.stft(
            torch.from_numpy(segment),
            _WINDOW,
            _HOP,
            window=window,
            center=False,
            return_complex=True,
        )
        spectra *= spectra.abs().clip(1e-12) ** (_COMPRESSION - 1)
        maps = torch.stack([spectra.real, spectra.imag])  # (channels, frequencies, frames)
        for (weight, bias), stride in zip(convolutions, _STRIDES, strict=True):
            maps = functional.leaky_relu(functional.conv2d(maps, weight, bias, stride, (0, 1)), 0.1)
        return transformer(maps.flatten(0, 1).T).item()


@loaded_once
def _network() -> tuple[list[tuple[Any, Any]], Any]:
    import torch
    from xls_r_sqa.config import FEAT_SEQ_LEN, Config
    from xls_r_sqa.sqa_model import SingleLayerModel

    path = str(distribution("distillmos").locate_file(_WEIGHTS))
    weights = torch.load(path, map_location="cpu", weights_only=True)["model"]

    def under(prefix: str) -> dict[str, Any]:
        return {
            name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)
        }

    config = Config(
        "", None, FEAT_SEQ_LEN, dim_transformer=200, nhead_transformer=8, nlayers_transformer=7
    )
    config.dim_input = 1024
    transformer = SingleLayerModel(config).eval()
    transformer.load_state_dict(under("transformer_pool_attn."))
    layers = (under(f"cnn.cnn.{2 * index}.") for index in range(len(_STRIDES)))
    return [(layer["weight"], layer["bias"]) for layer in layers], transformer
