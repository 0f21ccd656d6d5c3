from dataclasses import replace

import numpy as np
import pytest
from report.made_up import DIFFICULTY, converter, result, scoring
from scipy import stats

from hmmvc_core.report import study as module
from hmmvc_core.report.metrics import AUDIO_DISTORTION, DISTORTION, LOG_PROBABILITY, VOICE_DISTANCE
from hmmvc_core.report.ranking import ranking_data
from hmmvc_core.report.standings import cautions, scope, standings, where_leader_is
from hmmvc_core.report.study import Study
from hmmvc_core.report.sweeps import find_sweeps, plot_sweep


def test_pairing_finds_a_gap_that_the_separate_intervals_hide():
    study = Study([converter("lse"), converter("ml", offset=0.05)])
    main, other = study.conditions
    assert other.means[DISTORTION].low < main.means[DISTORTION].mean
    behind, ahead = (study.difference(*pair, DISTORTION) for pair in [(other, main), (main, other)])
    assert (behind.interval.low, behind.mark) == (pytest.approx(0.05), "worse")
    assert (ahead.interval.high, ahead.mark) == (pytest.approx(-0.05), "better")


def test_every_pair_has_an_exact_p_that_is_corrected_for_the_pairs_of_systems():
    gaps = np.random.default_rng(1).normal([[0], [0.1], [0.3], [0.5]], 0.2, (4, 30))
    results = [converter(f"m{i}", offset=gap) for i, gap in enumerate(gaps)]
    study = Study([*results, scoring("unconverted", 9, "unconverted")])
    found = {
        (int(ours.settings["method"][1]), int(theirs.settings["method"][1])): each[AUDIO_DISTORTION]
        for (ours, theirs), each in study.differences.items()
        if not theirs.is_baseline
    }
    assert len(found) == 6
    for (i, j), difference in found.items():
        assert difference.p == pytest.approx(
            stats.wilcoxon(gaps[i], gaps[j], method="exact").pvalue
        )
    clearest = min(found.values(), key=lambda difference: difference.p)
    assert clearest.p_holm == pytest.approx(6 * clearest.p)


def test_seeds_are_no_further_sentences():
    gaps = np.random.default_rng(2).normal(0.05, 0.2, 30)

    def p(seeds):
        methods = [("lse", 0), ("ml", gaps)]
        study = Study([converter(m, offset=gap, seed=seed) for m, gap in methods for seed in seeds])
        return study.difference(*study.conditions, DISTORTION).p

    assert p([0, 1, 2]) == p([0])


def test_a_gap_that_changes_sign_with_the_seed_is_not_clear():
    offsets = {"lse": (0, 0), "ml": (0.5, -0.3)}
    study = Study([converter(m, offset=offsets[m][i], seed=i) for m in offsets for i in (0, 1)])
    difference = study.difference(*study.conditions, DISTORTION)
    assert difference.p_holm < 0.001
    assert difference.mark == ""


def test_a_rival_is_compared_and_ranked_on_its_own_utterances_and_speakers():
    ours = [
        converter("lse", offset=offset + seed, seed=seed, speakers=speakers)
        for speakers, offset in [("a-to-b", 0), ("c-to-d", 50)]
        for seed in (0, 1)
    ]
    scores = {"audio_mcd_db": [DIFFICULTY[7] + 9, 9, DIFFICULTY[2] + 9, np.nan]}
    stems = ["u0007", "unknown", "u0002", "u0003"]
    study = Study([*ours, result("peer", scores, stems, "rival", speakers="a-to-b")])
    lse, peer = study.ranked
    assert (lse.name, study.coverage(peer)) == (
        "lse, 8 states, 10 pairs",
        "on 1 of 2 speaker pairs",
    )
    difference = study.difference(peer, lse, AUDIO_DISTORTION)
    interval = difference.interval
    assert (interval.low, interval.mean, interval.high) == pytest.approx((2, 2.5, 3))
    assert difference.n_utterances == 2
    assert scope(study).endswith("pooled over 2 speaker pairs (a-to-b and c-to-d) and 2 seeds.")


def test_speaker_pairs_of_unequal_size_and_rivals_of_one_name_are_pooled():
    sizes = {"a-to-b": 150, "c-to-d": 81}
    ours = [converter("lse", 8, size, speakers=speakers) for speakers, size in sizes.items()]
    rivals = [scoring("peer", 7, "rival", speakers) for speakers in sizes]
    pooled = [(each.name, len(each.results)) for each in Study(ours + rivals).conditions]
    assert pooled == [("lse, 8 states", 2), ("peer", 2)]


def test_rates_are_weighted_by_their_frames_and_words():
    scores = {
        "test_logprob": [10, 20],
        "frames": [300, 100],
        "word_errors": [1, 3],
        "words": [2, 8],
    }
    means = {
        metric.key: each.mean for metric, each in Study([result("v", scores)]).leader.means.items()
    }
    assert means == pytest.approx({"test_logprob": 12.5, "wer": 0.4})


def test_a_score_of_the_whole_test_set_ranks_but_proves_nothing():
    distances = {"far": 3.0, "near": 2.0}
    study = Study(
        [result(name, {}, summary={"voice_distance": d}) for name, d in distances.items()]
    )
    difference = study.difference(*study.ranked, VOICE_DISTANCE)
    assert (study.leader.name, difference.interval.mean, difference.mark) == ("near", -1, "")


def test_the_best_system_leads_and_meets_each_rival():
    noise = np.resize([0.5, -0.48], 30)
    ours = [
        scoring("first", 6.68),
        scoring("good", 6.16, wer=0.2),
        converter("close", offset=0.16 + noise),
    ]
    rivals = [scoring("peer", 6.49, "rival", wer=0.1), scoring("champion", 6, "rival")]
    study = Study(ours + rivals)
    assert standings(study) == [
        "Of this run's 3 systems, “good” leads in distortion on audio.",
        "It is 0.01 dB ahead of the runner-up “a-to-b_close_8_10_0”, which could be chance.",
        "It trails the rival “champion” by 0.16 dB in distortion on audio.",
        "It beats the rival “peer” by 0.33 dB in distortion on audio.",
        "It trails that system in predicted word errors.",
    ]
    [caution] = cautions(study)
    assert "flatters" in caution


def test_a_small_test_set_is_pointed_out():
    study = Study([result(name, {"mcd_db": DIFFICULTY[:5]}) for name in "ab"])
    assert "so few test sentences" in cautions(study)[1]
    assert "fewer than 6 test sentences" in cautions(study)[2]


def test_a_huge_sweep_still_compares_everything_with_the_leader_and_the_rivals(monkeypatch):
    monkeypatch.setattr(module, "MAX_PAIRS", 30)
    study = Study([*(scoring(f"m{i}", 7 - i / 10) for i in range(11)), scoring("peer", 8, "rival")])
    assert [each.name for each in study.references] == ["m0", "m10", "peer"]
    assert len(study.differences) == 11 + 10 + 9


def test_sweeps_join_conditions_that_differ_in_one_setting_and_draw_the_rivals():
    results = [converter("lse", *size) for size in [(4, 10), (4, 50), (8, 50)]]
    results += [converter("best", *size) for size in [(2, 10), (16, 50)]]
    sweeps = {
        each.name: each for each in find_sweeps(Study([*results, scoring("peer", 7, "rival")]))
    }
    assert list(sweeps["training_size"].lines) == ["lse, 4 states", "best"]
    assert list(sweeps["states"].lines) == ["lse, 50 pairs"]
    [(name, interval)] = sweeps["states_audio_mcd_db"].rivals
    assert (name, interval.mean) == ("peer", pytest.approx(7))
    assert find_sweeps(Study([converter("lse"), converter("ml")])) == []


def test_a_rival_that_lacks_a_speaker_pair_is_plotted_beside_the_pairs_that_it_has():
    offsets = {"a-to-b": 0, "c-to-d": -2}
    ours = [
        converter("lse", n, offset=x, speakers=pair) for pair, x in offsets.items() for n in (4, 8)
    ]
    on_audio, on_features = find_sweeps(Study([*ours, scoring("peer", 5.5, "rival")]))
    assert (on_features.scope, on_audio.scope) == ("", "Only a-to-b")
    [line] = on_audio.lines.values()
    assert on_audio.points(line)[1] == pytest.approx([6, 6])


def test_any_number_may_be_swept_even_through_zero():
    one = converter("lse")
    results = [replace(one, settings=one.settings | {"pitch_shift": x}) for x in (-2.5, 0, 2)]
    _, sweep = find_sweeps(Study(results))
    assert (sweep.name, sweep.axis) == ("pitch_shift", "Pitch shift")
    assert plot_sweep(sweep, "").pdf.startswith(b"%PDF")


def test_the_clustering_sweep_marks_the_mdl_point_and_the_baselines():
    voices = [
        result(
            name, {"test_logprob": DIFFICULTY}, method=None, trees=trees, mdl_factor=mdl, leaves=n
        )
        for name, trees, mdl, n in [
            ("deep", "autoregressive", 0.3, 900),
            ("mdl", "autoregressive", 1.0, 300),
            ("$\\small$", "standard-small", 1.0, 400),
        ]
    ]
    [sweep] = find_sweeps(Study(voices))
    assert (sweep.name, sweep.metric) == ("clustering", LOG_PROBABILITY)
    assert [sweep.points(line)[0].tolist() for line in sweep.lines.values()] == [[300, 900]]
    marks = [(label, condition.name) for label, condition in sweep.marks]
    assert marks == [("MDL point", "mdl"), ("Reused trees: $\\small$", "$\\small$")]
    assert plot_sweep(sweep, "").pdf.startswith(b"%PDF")


def test_a_rival_that_lacks_a_speaker_pair_is_set_beside_the_leader_on_the_pairs_that_it_has():
    ours = [scoring("ours", 6.5), scoring("ours", 5.5, speakers="c-to-d")]
    study = Study([*ours, scoring("peer", 6.2, "rival")])
    assert "rival “peer” (scored on 1 of 2 speaker pairs) by 0.30 dB" in standings(study)[0]
    first, second = ranking_data(study)["metrics"][0]["rows"]
    assert (first[1], first[-1], second[1]) == ("6.20", "where “ours” has 6.50", "6.00")


def test_a_system_that_a_judge_prefers_to_the_leader_is_named():
    scores = {"smooth": (6, 0.2), "second": (6.1, 0.2), "clear": (6.3, 0.1)}
    study = Study([scoring(name, db, wer=wer) for name, (db, wer) in scores.items()])
    assert standings(study)[-1] == "“clear” beats it in predicted word errors."


def test_the_leaders_model_is_named_for_each_speaker_pair_unless_it_is_the_runs_own():
    def study(gap):
        return Study(
            [
                converter(method, offset=offset, seed=seed, speakers=pair)
                for method, offset in [("lse", 0), ("ml", gap)]
                for pair in ("a-to-b", "c-to-d")
                for seed in (0, 1)
            ]
        )

    assert where_leader_is(study(1)) == []
    assert "systems/a-to-b_ml_8_10_0 or systems/c-to-d_ml_8_10_0." in where_leader_is(study(-1))[0]


def test_a_crowded_plot_keeps_its_best_lines():
    results = [converter(f"m{i}", n, offset=-i / 10) for i in range(14) for n in (4, 8)]
    drawn = find_sweeps(Study(results))[0].drawn
    assert [name.split(",")[0] for name in drawn] == [f"m{i}" for i in range(2, 14)]


def test_voices_that_share_an_hmm_are_told_apart_by_their_sound():
    def voice(name, nats, db):
        scores = {"test_logprob": nats + DIFFICULTY, "audio_mcd_db": db * (1 + DIFFICULTY / 6)}
        return result(name, scores | {"frames": np.full(30, 500)})

    tied = [voice("paper", 26, 6.3), voice("refined", 26, 5.2)]
    assert Study(tied).metric == AUDIO_DISTORTION
    for results in (tied, [*tied, voice("small", 25, 5)]):
        assert "beats the runner-up “paper” by 1.10 dB" in standings(Study(results))[1]
