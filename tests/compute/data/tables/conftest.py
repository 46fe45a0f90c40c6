import pytest

from compute.data.datasets import load_dataset
from compute.data.examples import TrainingData


@pytest.fixture
def settings_for(tmp_path):
    def settings_for(content, **settings):
        (tmp_path / "mine.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return TrainingData.parse({"table": "mine.csv", "standardize": False} | settings, tmp_path)

    return settings_for


@pytest.fixture
def load(settings_for):
    return lambda content, **settings: load_dataset(settings_for(content, **settings))
