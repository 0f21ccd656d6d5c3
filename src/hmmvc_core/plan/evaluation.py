"""The jobs that score a speaker's systems and baselines, and the report that gathers them."""

from dataclasses import dataclass, replace
from typing import Any

from hmmvc_core.corpus.input_file import Files
from hmmvc_core.corpus.names import only
from hmmvc_core.evaluation import judges
from hmmvc_core.evaluation.results import Role
from hmmvc_core.mapping.sampling import evenly_spaced
from hmmvc_core.plan.job import Job
from hmmvc_core.plan.planner import Planner
from hmmvc_core.speech.features import SCORING, Analysis

_BASELINE_SENTENCES = 8  # Without judges, these show the gap, and more would only cost time.
_SAMPLE_SENTENCES = 50

ByRole = dict[str, list[Job]]  # Jobs, by the name of the input that they serve as.


@dataclass(frozen=True, kw_only=True)
class System:
    """One row of a report's tables."""

    name: str
    role: Role = "system"
    settings: dict[str, Any]
    jobs: ByRole  # By the name of the report's input, such as `models`, `speech` or `scores`.


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A test set, and what its systems' speech is compared with."""

    planner: Planner
    name: str  # Of the pair of speakers, or of a voice's speaker.
    target_name: str
    stems: list[str]
    sources: Files  # The held-out recordings to convert; none for a voice.
    references: Files  # The target's recordings of the same sentences, where it has any.
    voice: Files  # The target's training recordings.
    transcripts: dict[str, str]
    format: object = None  # Given if feature files stand in for recordings.

    def analysed_references(self, analysis: Analysis = SCORING) -> list[Job]:
        title = f"{self.target_name}'s test set" + " at the model's rate" * (analysis != SCORING)
        recipe = {"format": self.format} if self.format else {"analysis": analysis}
        return self.planner.features(title, self.references, **recipe)

    def of(self, system: str, speech: list[Job], **features: list[Job]) -> ByRole:
        """Score and judge a system's speech. `features` are the score rule's other inputs."""
        planner, config = self.planner, self.planner.config
        reference = self.analysed_references() or self._analysed_sample()
        inputs = {"speech": speech, "audio_reference": reference, **features}
        score = planner.add("score", f"Score {system}", files=self.references, inputs=inputs)
        wanted = ["wer"] * bool(self.transcripts and (config.judges or config.recogniser))
        wanted += ["similarity", "predicted_mos"] * config.judges
        verdicts = [self._judged(system, speech, judge) for judge in wanted if speech]
        return {"speech": speech, "scores": [score], "judgements": verdicts}

    def baselines(self, analysis: Analysis, **features: list[Job]) -> list[System]:
        """The source as it was recorded, and the target's own speech through the renderer."""
        planner, name = self.planner, self.name
        # The voice distance falls with the number of sentences, so without pairs all must count.
        few = self.references and not planner.config.judges
        stems = self.stems[:_BASELINE_SENTENCES] if few else self.stems
        own = only(self.references, stems) or dict(list(self.voice.items())[::-2][: len(stems)])
        speech: dict[Role, Job] = {}
        if (files := only(self.sources, stems)) and not self.format:
            speech["unconverted"] = planner.add("collect", f"Read {name} unconverted", files=files)
        if own and not self.format:
            title = f"Resynthesise {self.target_name}"
            # A converter has a recording whose waveform it can keep, and a voice has none.
            speech["resynthesised"] = planner.add(
                "resynthesise",
                title,
                files=own,
                analysis=analysis,
                keeps_waveform="source" in features,
            )
        # The transcripts are of the test set, and not of other sentences that stand in for it.
        judged = {"resynthesised": self if self.references else replace(self, transcripts={})}
        return [
            System(
                name=role,
                role=role,
                settings={"method": role, "speakers": name},
                jobs=judged.get(role, self).of(f"{name} {role}", [job], **features),
            )
            for role, job in speech.items()
        ]

    def _analysed_sample(self) -> list[Job]:
        """What stands for the target's voice, if it never says the test sentences."""
        if self.format or not self.sources:
            return []
        # Every other utterance, so that the baseline of the target's own speech has the rest.
        half = list(self.voice.items())[-2::-2] or list(self.voice.items())
        sample = evenly_spaced(half, _SAMPLE_SENTENCES / len(half))
        title = f"a sample of {self.target_name}"
        return self.planner.features(title, dict(sample), analysis=SCORING)

    def _judged(self, system: str, speech: list[Job], judge: str) -> Job:
        voice = dict(list(self.voice.items())[: judges.TARGET_RECORDINGS])
        recogniser = self.planner.config.recogniser or judges.DEFAULT_MODEL
        return self.planner.add(
            "judge",
            f"Judge {system} on {judge}",
            files=voice if judge == "similarity" else {},
            inputs={"speech": speech},
            judge={"name": judge, **judges.identity(judge, recogniser)},
            transcripts=self.transcripts if judge == "wer" else {},
        )
