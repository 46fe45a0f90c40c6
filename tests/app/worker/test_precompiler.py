import pytest

from app.worker import precompiler
from compute.core.jobs import Job
from compute.fast import kernel_cache
from compute.labs.registry import LABS


@pytest.fixture
def ran(monkeypatch, tmp_path):
    """The jobs that are started, with a cache of the test's own."""
    jobs = []
    monkeypatch.setattr(kernel_cache, "_folders", lambda writing: iter([tmp_path]))
    monkeypatch.setattr(Job, "updates", lambda job: jobs.append(job) or iter(()))
    return jobs


def test_each_lab_is_run_as_it_opens_before_any_other_view(ran):
    precompiler.fill_cache()
    opening = [job for lab in LABS.values() for job in lab.default_scene().jobs().values()]
    assert all(job in ran[: len(opening)] for job in opening)
    assert {"basins", "training", "layers"} <= {job.name for job in ran[len(opening) - 1 :]}


def test_a_filled_cache_is_filled_again_only_for_other_sources(ran, monkeypatch):
    kernel_cache.mark_filled()
    precompiler.fill_cache()
    assert not ran
    monkeypatch.setattr(kernel_cache, "_seal_of_everything", lambda: b"edited")
    precompiler.fill_cache()
    assert ran and kernel_cache.is_filled()
