import pytest
from hypothesis import settings

from compute.core.threads import leave_the_cores_to_numba

leave_the_cores_to_numba()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SLOPEWISE_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("SLOPEWISE_NO_PRECOMPILE", "1")  # It would compete with the other tests.
