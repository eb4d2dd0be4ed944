import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings
from stand_in_hub import TOKEN, StandInHub

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_HUB = StandInHub()
_HOME = tempfile.mkdtemp()
# The Hugging Face libraries read these on import. With them, no test can reach the real Hub or the user's token.
_HUB_SETTINGS = {
    "HF_ENDPOINT": _HUB.url,
    "HF_TOKEN": TOKEN,
    "HF_HOME": _HOME,
    "HF_HUB_CACHE": f"{_HOME}/hub",
    "HF_DATASETS_CACHE": f"{_HOME}/datasets",
    "HF_ASSETS_CACHE": f"{_HOME}/assets",
    "HF_HUB_OFFLINE": "0",
    "HF_HUB_DISABLE_XET": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
}
os.environ.setdefault("MI_KH_TULU_OUTER_SETTINGS", repr({name: os.environ.get(name) for name in _HUB_SETTINGS}))
os.environ.update(_HUB_SETTINGS)


def pytest_configure():
    import datasets

    datasets.config.USE_PARQUET_EXPORT = False
    datasets.disable_progress_bars()


def pytest_unconfigure():
    _HUB.shutdown()
    shutil.rmtree(_HOME, ignore_errors=True)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))


@pytest.fixture
def hub():
    _HUB.reset()
    return _HUB


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""
    from helpers import Run

    from mi_kh_tulu.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert "Traceback" not in err, err
        return Run(status, out, err)

    return run


@pytest.fixture(scope="session")
def _built_sample(tmp_path_factory):
    import mi_kh_tulu

    folder = tmp_path_factory.mktemp("sample")
    return mi_kh_tulu.build(mi_kh_tulu.init(folder).recipe).out


@pytest.fixture
def sample(_built_sample, tmp_path):
    """A copy of the sample, with its recipe, its raw files and its release."""
    return shutil.copytree(_built_sample, tmp_path / "sample")
