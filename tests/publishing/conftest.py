import pytest

from mi_kh_tulu.publishing import loading


@pytest.fixture
def without_loading(monkeypatch):
    """Leaves out the two processes that load with `datasets`, in tests that are about something else."""
    monkeypatch.setattr(loading, "_failure", lambda *_: [])
