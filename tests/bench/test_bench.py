import json

import pytest

from tests.bench.main import MEASURES, measure


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in MEASURES if name not in ("peer", "locomo")])
def test_each_measure_still_runs_at_a_small_size(name, tmp_path):
    """The load checks every answer. The figures of so small a run mean nothing."""
    figures = list(measure(name, tmp_path, 0.002 if name in ("recall", "soak") else 0.01))
    assert any(figure.value > 0 for figure in figures)


@pytest.mark.slow
def test_the_locomo_measure_counts_the_evidence_that_is_found(tmp_path):
    lines = ["We adopted a beagle in May", "Lovely!", *(f"Invoice {number} is due" for number in range(30))]
    turns = [
        {"speaker": "AB"[number % 2], "dia_id": f"D1:{number}", "text": line}
        for number, line in enumerate(lines)
    ]
    questions = [
        {"question": "What breed is their dog?", "evidence": ["D1:0"], "category": 1},
        {"question": "When was the beagle adopted?", "evidence": ["D1:0", "D1:20"], "category": 2},
        {"question": "What is the cat called?", "evidence": ["D1:9"], "category": 5},
    ]
    conversation = {"speaker_a": "A", "speaker_b": "B", "session_1_date_time": "May", "session_1": turns}
    file = tmp_path / "locomo.json"
    file.write_text(json.dumps([{"conversation": conversation, "qa": questions}]))
    [figure] = measure("locomo", tmp_path, locomo=file)
    assert (figure.value, figure.verdict) == (0.75, "reaches 0.7")
