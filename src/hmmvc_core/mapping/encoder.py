"""A pretrained speech encoder, whose middle layers tell sounds apart more than speakers.

It needs the `neural` extra, whose libraries are imported only when a waveform is encoded.
"""

import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hmmvc_core import pretrained
from hmmvc_core.arrays import Floats, check_shapes
from hmmvc_core.errors import InputError
from hmmvc_core.mapping.methods import DEFAULT_ENCODER
from hmmvc_core.speech.audio import resample

STEP = 4  # Frames of 5 ms for each of the encoder's.
_RATE = 16_000
_HOP, _WINDOW = 320, 400  # In samples.
_LONGEST_STEPS = 1500  # Half a minute. Attention is quadratic, so more is encoded in parts.
_DEPTH_SHARE = 1 / 3  # Lower layers keep more of the speaker, and higher ones less of the sound.
_ALIKE = 0.99  # The cosine of two fingerprints of the same weights, whatever machine runs them.


def require_extra() -> None:
    """Say how to do without the encoder's libraries, or install them, unless they are there."""
    try:
        pretrained.require_extra("The method `match`", ["torch", "transformers"])
    except InputError as error:
        raise InputError(
            f"{error} Or train on recordings of a source speaker too, which needs no extra: "
            "`hmmvc train SOURCE TARGET`."
        ) from None


@dataclass(frozen=True, eq=False, kw_only=True)
class SpeechEncoder:
    """The first layers of a model of the wav2vec 2.0 family, such as HuBERT or WavLM."""

    name: str  # On the hub, or a folder.
    layers: int
    fingerprint: Floats  # Its output for a fixed sound. A name may come to mean other weights.

    def __post_init__(self) -> None:
        check_shapes(self, fingerprint="E")

    @classmethod
    def named(cls, name: str) -> Self:
        """The encoder of this name, as it is now."""
        layers = max(1, round(_DEPTH_SHARE * _config(name).num_hidden_layers))
        return cls(name=name, layers=layers, fingerprint=_loaded(name, layers)[1])

    def encode(self, wave: Floats, rate: int) -> Floats:
        """Return (N, E) descriptions of a waveform, of which row n is centred on frame `STEP` n."""
        network, fingerprint = _loaded(self.name, self.layers)
        if fingerprint.shape != self.fingerprint.shape or fingerprint @ self.fingerprint < _ALIKE:
            raise InputError(
                f"{self.name}: this is not the encoder that the model was trained with, as its "
                "weights differ. Put that one back, or train again."
            )
        return _run(network, resample(wave, rate, _RATE))


def _run(network: Any, wave: Floats) -> Floats:
    import torch

    standard = (wave - wave.mean()) / max(wave.std(), 1e-9)
    padded = np.pad(standard.astype(np.float32), _WINDOW // 2)
    steps = np.arange(len(wave) // _HOP + 1)
    parts = np.array_split(steps, -(-len(steps) // _LONGEST_STEPS))
    excerpts = [torch.from_numpy(padded[p[0] * _HOP : p[-1] * _HOP + _WINDOW]) for p in parts]
    with torch.inference_mode():
        return np.concatenate([network(each[None]).last_hidden_state[0] for each in excerpts])


def _config(name: str) -> Any:
    require_extra()
    config = _from_pretrained("AutoConfig", name)
    if getattr(config, "inputs_to_logits_ratio", None) != _HOP:
        raise InputError(
            f"{name}: a model of the type {config.model_type} cannot be the encoder. Name one of "
            f"the wav2vec 2.0 family (wav2vec2, hubert or wavlm), such as {DEFAULT_ENCODER}."
        )
    return config


def _loaded(name: str, layers: int) -> tuple[Any, Floats]:
    """Return the network up to a layer, and its fingerprint."""
    require_extra()
    return _load(name, layers)


@pretrained.loaded_once
def _load(name: str, layers: int) -> tuple[Any, Floats]:
    _config(name)  # Refuses what is no encoder.
    network, report = _from_pretrained(
        "AutoModel", name, num_hidden_layers=layers, dtype="float32", output_loading_info=True
    )
    if missing := pretrained.missing_weights(report):
        raise InputError(
            f"{name}: the encoder's files lack {len(missing)} of its weights, such as "
            f"{missing[0]}. Download it again, or name another, such as {DEFAULT_ENCODER}."
        )
    chirp = np.sin(2000 * np.pi * np.linspace(0, 1, _RATE // 5) ** 2)
    output = _run(network, chirp)
    changes = (output - output.mean(axis=0)).ravel()
    return network, changes / np.linalg.norm(changes)


@pretrained.loaded_once
def _from_pretrained(kind: str, name: str, **options: Any) -> Any:
    import transformers

    location = os.path.expanduser(name)  # noqa: PTH111
    with pretrained.loading(name, "encoder", "a model of the wav2vec 2.0 family"):
        loader = getattr(transformers, kind)
        return loader.from_pretrained(location, trust_remote_code=False, **options)
