import pytest
from stand_in_hub import TOKEN

from mi_kh_tulu import InputError
from mi_kh_tulu.release import HubFolder, open_folder
from mi_kh_tulu.remote import public_name, without_password


@pytest.mark.parametrize(
    ("status", "said", "message", "absent"),
    [
        (403, "Private repository storage limit reached", r"storage quota is used up \(403\): Private", "log in"),
        (403, "read-only token", r"refused access \(403\); log in", "quota"),
        (429, "slow down", r"limiting requests \(429\); wait", "log in"),
        (400, f"bad token {TOKEN}", "request failed", TOKEN),
        (400, "no route to http://me:secret@127.0.0.1/x", "http://127.0.0.1/x", "secret"),
    ],
)
def test_a_refusal_is_shown_as_what_it_is(hub, status, said, message, absent):
    hub.refuse["info"] = status, said
    with pytest.raises(InputError, match=message) as raised:
        HubFolder(hub.repo_id)
    assert absent not in str(raised.value)


@pytest.mark.parametrize("login", ["me:secret", "secret", "me:sec/ret", "me:sec@ret", "me:sec#ret"])
def test_a_password_is_never_shown(login):
    assert public_name(f"https://{login}@127.0.0.1:8/a.tsv?key=1") == "https://127.0.0.1:8/a.tsv"
    for address in (f"https://{login}@127.0.0.1/datasets/a/b", f"hf://{login}@datasets/a/b"):
        with pytest.raises(InputError) as raised:
            open_folder(address)
        assert "sec" not in str(raised.value)


@pytest.mark.parametrize("address", ["hf://datasets/a/b@v1/c.tsv", "http://127.0.0.1:80/a@b", "http://[::1]:80/a@b"])
def test_an_at_sign_in_a_path_is_no_password(address):
    assert without_password(address) == address
