import pytest

from tests.bench.main import MEASURES, measure


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in MEASURES if name != "peer"])
def test_each_measure_still_runs_at_a_fiftieth_of_its_size(name, tmp_path):
    """The load checks every answer. The figures of so small a run mean nothing."""
    figures = list(measure(name, tmp_path, 0.02))
    assert any(figure.value > 0 for figure in figures)
