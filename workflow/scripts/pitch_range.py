"""Find the range in which to look for a speaker's F0."""

from hmmvc_core.arrays import Floats
from hmmvc_core.pipeline.job import InputFile, RunningJob
from hmmvc_core.speech import pitch
from hmmvc_core.speech.audio import read_audio
from hmmvc_core.speech.features import MIN_RATE
from hmmvc_core.speech.world import levelled


def main(job: RunningJob) -> None:
    def rough_track(file: InputFile) -> Floats:
        return pitch.rough_track(levelled(read_audio(file.unchanged(), MIN_RATE).wave))

    job.write(pitch.f0_range(job.mapper(rough_track, list(job.files.values()))))
