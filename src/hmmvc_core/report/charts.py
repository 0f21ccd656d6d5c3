"""Small charts to embed, made without a plotting library, whose import is slow."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from hmmvc_core.arrays import Floats, Ints
from hmmvc_core.report.contents import Curve, InsideView
from hmmvc_core.report.formats import data_uri, number
from hmmvc_core.speech.audio import Audio
from hmmvc_core.speech.features import FRAMES_PER_SECOND

MAX_SECONDS = 15.0  # Of a sentence that is shown or played.
_MAX_POINTS = 600  # Of a line, and across an image.
_MAX_STATES = 128
_MAX_TICKS = 6
_WINDOW_S = 0.016
_N_BINS = 128  # Of that window, which reach 8 kHz.
_RANGE_DB = 65
_LEAST_CHANCE = 1e-3  # The palest colour in a transition matrix.
_HEAT = (8, 8, 24), (60, 20, 105), (160, 45, 110), (240, 115, 60), (252, 245, 175)
_INK = (255, 255, 255), (90, 160, 190), (10, 55, 95)


@dataclass(frozen=True)
class Axis:
    """A label and a range, from the left or the bottom. The range may run backward."""

    label: str
    start: float
    end: float
    is_whole: bool = False  # Whether it counts things.

    def share(self, values: Floats) -> Floats:
        return (values - self.start) / (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        """Round values in the range, each as a share of the axis and as text."""
        low, high = sorted([self.start, self.end])
        least = max((high - low) / _MAX_TICKS, self.is_whole)
        power = int(np.floor(np.log10(least)))
        step = next(n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power >= least)
        values = step * np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1)
        digits = max(0, -int(np.floor(np.log10(step))))
        return [(float(self.share(value)), number(value, digits)) for value in values]


@dataclass(frozen=True, kw_only=True)
class Chart:
    """An image or a line between two axes."""

    description: str
    x: Axis
    y: Axis
    image: str = ""
    line: str = ""  # An SVG path.


def curve_chart(curve: Curve) -> Chart:
    """Chart a curve that has at least two finite values."""
    values = np.asarray(curve.values, np.float64)
    finite = values[np.isfinite(values)]
    margin = 0.05 * np.ptp(finite) or 0.5
    x = Axis("Iteration", 1, len(values), is_whole=True)
    y = Axis(curve.quantity, finite.min() - margin, finite.max() + margin)
    path = line(np.linspace(0, 1, len(values)), y.share(values))
    return Chart(description=f"{curve.quantity} at each iteration", x=x, y=y, line=path)


def inside_charts(inside: InsideView) -> dict[str, Chart]:
    """Those of "spectrogram", "posteriors", "transition" and "path" that there is data for."""
    charts = {}
    if inside.posteriors is not None and inside.posteriors.size:
        posteriors = inside.posteriors[: round(MAX_SECONDS * FRAMES_PER_SECOND)]
        time = Axis("Time (s)", 0, len(posteriors) / FRAMES_PER_SECOND)
        if source := inside.example.source:
            charts["spectrogram"] = Chart(
                description="The source's spectrogram",
                x=time,
                y=Axis("Frequency (kHz)", 0, _N_BINS / _WINDOW_S / 1000),
                image=spectrogram(source, time.end),
            )
        order = _in_order_of_use(posteriors)
        first, last = 0.5, len(order) + 0.5
        charts["posteriors"] = Chart(
            description="Each state's posterior probability over time",
            x=time,
            y=Axis("State", last, first, is_whole=True),
            image=_painted(posteriors[_thinned(len(posteriors))].T[order], _INK, "png"),
        )
        if inside.transition is not None:
            chances = np.maximum(inside.transition[np.ix_(order, order)], _LEAST_CHANCE)
            charts["transition"] = Chart(
                description="The transition matrix",
                x=Axis("To state", first, last, is_whole=True),
                y=Axis("From state", last, first, is_whole=True),
                image=_painted(1 - np.log(chances) / np.log(_LEAST_CHANCE), _INK, "png"),
            )
    if inside.path is not None:
        last_frames = inside.path.max(axis=0, initial=1)
        source_s, target_s = last_frames / FRAMES_PER_SECOND
        charts["path"] = Chart(
            description="The alignment of the source with the target",
            x=Axis("Source (s)", 0, source_s),
            y=Axis("Target (s)", 0, target_s),
            line=line(*(inside.path / last_frames).T),
        )
    return charts


def spectrogram(audio: Audio, seconds: float) -> str:
    """An image of the first seconds, up to 8 kHz, with silence after the recording's end."""
    size, length = round(_WINDOW_S * audio.rate), round(seconds * audio.rate)
    wave = np.nan_to_num(audio.wave[:length])
    padding = size // 2, size + length - len(wave)
    emphasised = np.pad(wave - 0.9 * np.roll(wave, 1), padding)
    starts = np.linspace(0, length, _MAX_POINTS).astype(int)
    frames = emphasised[starts[:, None] + np.arange(size)] * np.hanning(size)
    magnitude = np.abs(np.fft.rfft(frames))[:, :_N_BINS]
    db = 20 * np.log10(np.pad(magnitude, ((0, 0), (0, _N_BINS - magnitude.shape[1]))) + 1e-6)
    return _painted(1 + (db.T[::-1] - db.max(initial=-40)) / _RANGE_DB, _HEAT, "jpeg")


def line(x: Floats, y: Floats) -> str:
    """An SVG path in a box of 1000 by 1000, for points from 0 to 1. NaN lifts the pen."""
    kept = _thinned(len(x))
    steps, is_down = [], False
    for across, up in zip(x[kept].tolist(), y[kept].tolist(), strict=True):
        was_down, is_down = is_down, bool(np.isfinite(up))
        if is_down:
            steps.append(f"{'L' if was_down else 'M'}{1000 * across:.0f} {1000 * (1 - up):.0f}")
    return "".join(steps)


def _in_order_of_use(posteriors: Floats) -> Ints:
    """The busiest states, in the order of their first use, so that speech runs diagonally."""
    busiest = np.argsort(-posteriors.sum(axis=0), kind="stable")[:_MAX_STATES]
    is_used = posteriors[:, busiest] >= 0.5
    first_use = np.where(is_used.any(axis=0), is_used.argmax(axis=0), len(posteriors))
    return busiest[np.argsort(first_use, kind="stable")]


def _painted(levels: Floats, colours: Sequence[tuple[int, int, int]], kind: str) -> str:
    """Paint levels from 0 to 1 with a gradient through the colours."""
    image = Image.fromarray((255 * np.clip(np.nan_to_num(levels), 0, 1)).astype(np.uint8))
    stops = np.linspace(0, 255, len(colours))
    channels = [np.interp(np.arange(256), stops, channel) for channel in np.transpose(colours)]
    image.putpalette(np.column_stack(channels).astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    image.convert("RGB").save(buffer, kind)
    return data_uri(f"image/{kind}", buffer.getvalue())


def _thinned(length: int) -> Ints:
    return np.linspace(0, length - 1, min(length, _MAX_POINTS)).round().astype(int)
