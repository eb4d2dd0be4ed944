import datasets
import huggingface_hub
import pytest
from helpers import pairs, write
from loading import rows_of
from stand_in_hub import TOKEN

from mi_kh_tulu import InputError, check
from mi_kh_tulu.release import HubFolder
from mi_kh_tulu_dataset import MiKhTuluDataset, load

TRAIN, TEST, LATER = pairs(5), pairs(3, seed=1), pairs(2, seed=2)
either_way = pytest.mark.parametrize("streaming", [False, True], ids=["stored", "streamed"])


def files(**splits):
    return {f"TULU/ENG-TULU/{split}.tsv": write("rows.tsv", rows).read_bytes() for split, rows in splits.items()}


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    """Equal files share their cached rows, whichever repo they came from."""
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")


@pytest.fixture(params=["offline mode", "no answer", "outage"])
def disconnect(request, hub, monkeypatch):
    return {
        "offline mode": lambda: monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True),
        "no answer": lambda: setattr(hub, "hang_up_on", "info"),
        "outage": lambda: hub.refuse.update(info=(503, "down")),
    }[request.param]


def test_a_warm_cache_works_offline(hub, disconnect, caplog):
    commit, address = hub.add(files(train=TRAIN, test=TEST)).refs["main"], f"hf://datasets/{hub.repo_id}"
    load("en-tulu", hub.repo_id)
    disconnect()
    hub.requests.clear()
    for how in ({}, {"streaming": True}, {"cache_dir": "another"}, {"revision": commit}):
        assert rows_of(load("en-tulu", hub.repo_id, **how)["train"]) == TRAIN
    assert check(TEST[:2], address, config="en-tulu").leaking == [0, 1]
    assert {action for action, _ in hub.requests} <= {"info"}
    assert f"using the cached commit {commit}" in caplog.text
    with pytest.raises(InputError, match=hub.repo_id):  # What `push` compares with is never remembered.
        HubFolder(hub.repo_id)
    with pytest.raises(InputError, match=hub.repo_id):
        load("en-tulu", hub.repo_id, revision="never-seen")


def test_offline_a_file_that_was_never_fetched_is_named_as_such(hub, monkeypatch):
    hub.add(files(train=TRAIN, test=TEST))
    check(TRAIN, f"hf://datasets/{hub.repo_id}", config="en-tulu")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="cannot be reached, and the cache lacks"):
        load("en-tulu", hub.repo_id)


def test_online_the_cache_hides_neither_a_new_commit_nor_a_refusal(hub):
    hub.add(files(train=TRAIN))
    load("en-tulu", hub.repo_id)
    hub.repo.edit(files(train=LATER))
    assert rows_of(load("en-tulu", hub.repo_id)["train"]) == LATER
    del hub.repos[hub.repo_id]
    with pytest.raises(InputError, match="has no dataset"):
        load("en-tulu", hub.repo_id)


@either_way
def test_a_revision_is_honoured(hub, streaming):
    repo = hub.add(files(train=TRAIN))
    repo.refs["v1"] = repo.refs["main"]
    repo.edit(files(train=LATER))
    for revision, rows in (("v1", TRAIN), (None, LATER), (repo.refs["v1"], TRAIN)):
        assert rows_of(load("en-tulu", hub.repo_id, revision=revision, streaming=streaming)["train"]) == rows
    assert rows_of(MiKhTuluDataset("en-tulu", hub.repo_id, revision="v1").as_streaming_dataset("train")) == TRAIN
    with pytest.raises(InputError, match="no such branch, tag or commit"):
        load("en-tulu", hub.repo_id, revision="v2")
    with pytest.raises(InputError, match="give only one"):
        load("en-tulu", f"hf://datasets/{hub.repo_id}@v1", revision="main")


@either_way
def test_a_token_is_honoured(hub, monkeypatch, streaming):
    hub.add(files(train=TRAIN), private=True)
    with pytest.raises(InputError, match="if it is private"):
        load("en-tulu", hub.repo_id, token=False, streaming=streaming)
    monkeypatch.delenv("HF_TOKEN")
    train = load("en-tulu", hub.repo_id, token=TOKEN, streaming=streaming)["train"]
    assert rows_of(train) == TRAIN
