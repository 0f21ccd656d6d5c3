"""What a user may choose at conversion time."""

from dataclasses import dataclass

from hmmvc_core.errors import InputError

MAX_PITCH_SHIFT = 24.0
RENDERERS = "hybrid", "world"


@dataclass(frozen=True, kw_only=True)
class Rendering:
    """How converted features become a waveform."""

    pitch_shift: float = 0.0  # Semitones, on top of the target's pitch.
    target_tempo: bool = False  # Speak at the target's rate instead of keeping the duration.
    differential: bool = False  # Only filter the recording, which keeps its pitch and timing.
    keep_melody: bool = False  # Keep the recording's notes, moved by octaves toward the target.
    renderer: str | None = None  # One of `RENDERERS`; by default, the model's own.

    def __post_init__(self) -> None:
        if not abs(self.pitch_shift) <= MAX_PITCH_SHIFT:
            raise InputError(
                f"a pitch shift of {self.pitch_shift} semitones is impossible. "
                f"Choose from {-MAX_PITCH_SHIFT:g} to {MAX_PITCH_SHIFT:g}."
            )
        if self.renderer not in (None, *RENDERERS):
            raise InputError(
                f"there is no renderer {self.renderer!r}. Choose {' or '.join(RENDERERS)}."
            )
        if self.differential and (self.pitch_shift or self.target_tempo or self.keep_melody):
            raise InputError(
                "differential filtering keeps the recording's own pitch and timing. Use it "
                "without a pitch shift, the target's tempo or the octaves of a kept melody."
            )
        if self.differential and self.renderer:
            raise InputError(
                f"differential filtering takes the place of the renderer {self.renderer}. "
                "Choose one of them."
            )
