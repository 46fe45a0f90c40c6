import pytest


@pytest.fixture
def path(request, tmp_path):
    """A file that holds the test module's `LESSON`."""
    (path := tmp_path / "bowl.slopewise").write_text(request.module.LESSON, "utf-8")
    return path


@pytest.fixture
def student(open_lab, path):
    driver = open_lab("race")
    driver.drop(path)
    return driver
