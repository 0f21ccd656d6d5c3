"""The inner loops beside their peers, on the standard case's training pairs."""

import json
from collections.abc import Sequence

import baseline
import clustering
import numpy as np
from corpora import SCRATCH, Data, analysed
from fastdtw import fastdtw
from measuring import cpu_seconds, publish

from hmmvc_core.alignment.dtw import warping_path
from hmmvc_core.hmm.ergodic import baum_welch_step, fit_ergodic
from hmmvc_core.hmm.inference import responsibilities
from hmmvc_core.mapping.base import Pair, Training
from hmmvc_core.mapping.pairing import align
from hmmvc_core.mapping.trajectory_gmm import fit_joint_mixture, joint_frames

ARMSPEECH_SECONDS = 550  # Recorded on a similar machine; it needs Python 2.

Comparison = tuple[float, float, str]  # Our CPU seconds, the peer's, and a note.


def baum_welch(pairs: Sequence[Pair]) -> Comparison:
    sequences = [pair.source.cepstra for pair in pairs]
    frames, lengths = np.concatenate(sequences, dtype=float), [len(each) for each in sequences]
    hmm = fit_ergodic(sequences, n_states=30, rng=np.random.default_rng(0), iterations=3)
    peer = hmm.to_hmmlearn().set_params(n_iter=1, implementation="scaling")
    likelihoods = baum_welch_step(hmm, sequences)[0], peer.score(frames, lengths) / len(frames)
    return (
        cpu_seconds(lambda: baum_welch_step(hmm, sequences), repeats=3),
        cpu_seconds(lambda: peer.fit(frames, lengths), repeats=3),
        "{:.5f} nats against {:.5f}".format(*likelihoods),
    )


def dtw(pairs: Sequence[Pair]) -> Comparison:
    speech = [[u.cepstra[u.speech] for u in (pair.source, pair.target)] for pair in pairs]
    return (
        cpu_seconds(lambda: [warping_path(x, y) for x, y in speech], repeats=3),
        cpu_seconds(lambda: [fastdtw(x, y, dist=2) for x, y in speech]),
        "exact against approximate",
    )


def joint_mixture(pairs: Sequence[Pair]) -> Comparison:
    frames, fitted = np.concatenate([joint_frames(pair) for pair in pairs]), []
    seconds = cpu_seconds(
        lambda: fitted.append(fit_joint_mixture(Training(pairs=pairs, states=32)))
    )
    ours = responsibilities(fitted[0].log_joint(frames))[0] / len(frames)
    np.save(SCRATCH / "joint.npy", frames)
    peer = json.loads(baseline.peer("gmm", SCRATCH / "joint.npy").printed)
    return seconds, peer["seconds"], f"{ours:.2f} nats against {peer['log_likelihood']:.2f}"


def trees(data: Data) -> Comparison:
    labels, questions = data / "arctic/slt_labels", data / "arctic/questions.hed"
    found = clustering.compare(*clustering.load(data.speakers[0], labels, questions))
    rows = [
        [
            f"{row.mdl_factor:g}",
            "Shrunk" if row.shrunk else "Plain",
            f"{row.leaves:,}",
            f"{row.train_nats:.2f}",
            f"{row.test_nats:.2f}",
        ]
        for row in found
    ]
    headings = ["MDL factor", "Estimate", "Leaves", "Train, nats", "Test, nats"]
    publish("results.md", "clustering", [headings, *rows])
    return found[0].cpu_s, ARMSPEECH_SECONDS, "the peer's time is a recorded one"


def main(data: Data) -> None:
    sources, targets = (analysed(speaker, 150) for speaker in data.speakers)
    pairs = align(sources, targets).pairs(sources, targets)
    comparisons = {
        ("A Baum-Welch iteration, 30 states", "hmmlearn"): baum_welch(pairs),
        ("DTW of 150 pairs", "fastdtw"): dtw(pairs),
        ("Training `trajectory-gmm`", "sprocket"): joint_mixture(pairs),
        ("Growing a voice's trees", "armspeech"): trees(data),
    }
    rows = [
        [work, f"{ours:.3g}", peer, f"{theirs:.3g}", note.capitalize()]
        for (work, peer), (ours, theirs, note) in comparisons.items()
    ]
    publish("performance.md", "loops", [["Work", "CPU s", "Peer", "Its CPU s", "Result"], *rows])
