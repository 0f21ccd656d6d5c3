import pytest
from report.made_up import contents, scoring

from hmmvc_core.report.verdict import Grade, verdict

JUDGED = {"similarity": 0.84, "predicted_mos": 3.55, "wer": 0.14}


def baselines(paired=True, speakers="a-to-b"):
    source = {"similarity": 0.56, "predicted_mos": 4.2, "wer": 0.06, "voice_distance": 10}
    target = {"similarity": 0.85, "predicted_mos": 3.9, "wer": 0.08, "voice_distance": 2}
    return [
        scoring("unconverted", 9.5 * paired, "unconverted", speakers, **source),
        scoring("resynthesised", 3 * paired, "resynthesised", speakers, **target),
    ]


@pytest.mark.parametrize(
    ("db", "scores", "grade", "reason"),
    [
        (5.98, {}, Grade.GOOD, "37% closer to the target's recordings than the unconverted"),
        (5.98, JUDGED, Grade.GOOD, "97% of the way"),
        (8, {}, Grade.POOR, "still far"),
        (9.3, {}, Grade.FAILED, "hardly closer"),
        (11, {}, Grade.FAILED, "hardly closer"),
        (5.5, {"audio_gv_ratio": 0.4}, Grade.POOR, "muffled"),
        (6, {"pitch_offset_semitones": -12}, Grade.POOR, "much lower"),
        (6, {"f0_error_cent": 1200}, Grade.POOR, "pitch is far"),
        (6, JUDGED | {"wer": 0.4}, Grade.POOR, "misses many of its words"),
        (6, JUDGED | {"predicted_mos": 1.8}, Grade.POOR, "far less natural"),
        (6, JUDGED | {"similarity": 0.64}, Grade.POOR, "only 28% of the way"),
        (None, {"voice_distance": 3}, Grade.GOOD, "only timbre, it goes 8"),
        (None, {"voice_distance": 11}, Grade.FAILED, "none of the way"),
    ],
)
def test_each_score_can_decide_the_grade(db, scores, grade, reason):
    found = verdict(contents([scoring("ours", db, **scores), *baselines(paired=bool(db))]))
    assert found.grade == grade
    assert reason in " ".join(found.reasons)
    assert bool(found.causes) == (grade > Grade.GOOD)


@pytest.mark.parametrize(
    ("ours", "target", "harsh"), [(1.8, 1.0, True), (1.8, 1.56, False), (1.5, 0.8, False)]
)
def test_speech_is_not_called_harsh_for_being_cleaner_than_a_noisy_target(ours, target, harsh):
    rendered = scoring("resynthesised", 3, "resynthesised", audio_gv_ratio=target)
    found = verdict(contents([scoring("ours", 6, audio_gv_ratio=ours), baselines()[0], rendered]))
    assert ("harsh" in " ".join(found.reasons)) == harsh


def test_a_pitch_that_was_asked_for_is_no_fault():
    results = [scoring("ours", 6, pitch_offset_semitones=7, f0_error_cent=700), *baselines()]
    assert verdict(contents(results, moves_pitch=True)).grade == Grade.GOOD


def test_too_little_speech_is_named_as_the_cause():
    converter = contents([scoring("ours", 8), *baselines()], train_seconds={"ours": 12})
    voice = contents([scoring("ours", 7.4)], train_seconds={"ours": 60}, is_voice=True)
    assert "only 12 seconds" in verdict(converter).causes[0]
    assert verdict(voice).headline == "The voice is poor."
    assert "--adapt" in verdict(voice).causes[0]


def test_a_good_speaker_pair_does_not_hide_a_bad_one():
    results = [scoring("ours", 5), scoring("ours", 9.4, speakers="c-to-d")]
    found = verdict(contents([*results, *baselines(), *baselines(speakers="c-to-d")]))
    assert found.headline == "The conversion worked for 1 of 2 speaker pairs."
    assert found.reasons[0].startswith("For c-to-d: It is hardly closer")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"db": 6, "pitch_offset_semitones": 4.5}, {"db": 6, "pitch_offset_semitones": -4.5}),
        ({"db": 9.4, "audio_gv_ratio": 1}, {"db": 5, "audio_gv_ratio": 0.55}),
    ],
)
def test_two_bad_speaker_pairs_do_not_average_out(first, second):
    results = [scoring("ours", **first), scoring("ours", speakers="c-to-d", **second)]
    found = verdict(contents([*results, *baselines(), *baselines(speakers="c-to-d")]))
    assert found.headline == "The conversion is poor."
    assert len(found.reasons) == 2


def test_without_a_baseline_nothing_is_claimed():
    found = verdict(contents([scoring("ours", 5)]))
    assert (found.grade, found.headline) == (None, "These scores cannot tell whether it worked.")


def test_a_low_distortion_does_not_vouch_for_a_voice_from_a_minute_of_speech():
    def judged(seconds, is_adapted=False, db=6, **scores):
        results = [scoring("ours", db, **scores), baselines()[1]]
        fields = {"train_seconds": {"ours": seconds}, "is_adapted": is_adapted}
        return verdict(contents(results, is_voice=True, **fields))

    assert judged(48).headline == "The voice is poor."
    assert "--adapt" in judged(48).causes[0]
    for good in (judged(1200), judged(48, is_adapted=True), judged(48, wer=0.1)):
        assert good.grade == Grade.GOOD
    assert "--adapt" not in judged(48, is_adapted=True, db=8).causes[0]


def test_baselines_that_hardly_differ_make_no_scale():
    distances = {"system": 5.5, "unconverted": 5.7, "resynthesised": 5.5}
    results = [scoring(role, None, role, voice_distance=d) for role, d in distances.items()]
    assert verdict(contents(results)).grade is None
