import pytest


@pytest.fixture(autouse=True)
def nothing_heavy(monkeypatch):
    """No SAM, and no process that loads its libraries ahead of Learn."""
    monkeypatch.setattr("ipm_wsss.review.outline.has_sam", lambda: False)
    monkeypatch.setattr("ipm_wsss.review.learning.Learning.get_ready", lambda self: None)


@pytest.fixture
def tab(own_run):
    from reviewing import Tab  # it skips the test if there is no server library

    return Tab(own_run)
