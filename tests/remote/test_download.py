import base64
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from helpers import recipe, snapshot, tsv, write

from mi_kh_tulu import InputError, build

CONTENT = "Good night\tಶುಭ ರಾತ್ರಿ\nThank you\tಸೊಲ್ಮೆಲು\n".encode()
SHA256 = hashlib.sha256(CONTENT).hexdigest()
TRAIN = Path("out/TULU/ENG-TULU/train.tsv")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.server.login = self.headers.get("Authorization")
        self.send_response(404 if "missing" in self.path else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT[: CONTENT.index(b"\n") + 1] if "cut" in self.path else CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_download_is_cached_and_its_secret_query_is_not_recorded(server):
    path = recipe(train={"path": f"{server.url}/a.tsv?key=secret", "sha256": SHA256}, license="odd")
    build(path)
    build(path)
    assert (TRAIN.read_bytes(), server.requests) == (CONTENT, 1)
    assert not any(b"secret" in content for content in snapshot("out").values())
    write(next(Path(".cache").rglob(SHA256)), "damaged\tcopy\n")
    build(path)
    assert (TRAIN.read_bytes(), server.requests) == (CONTENT, 2)


def test_a_password_is_sent_but_neither_recorded_nor_shown(server):
    url = server.url.replace("//", "//me:top%2Fsecret@")
    build(recipe(train={"path": f"{url}/a.tsv", "sha256": SHA256}))
    assert base64.b64decode(server.login.removeprefix("Basic ")) == b"me:top/secret"
    assert not any(b"secret" in content for content in snapshot("out").values())
    for name in ("missing.tsv", "a b.tsv?key=secret"):
        with pytest.raises(InputError, match="cannot download") as raised:
            build(recipe(train={"path": f"{url}/{name}", "sha256": "0" * 64}))
        assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "checksum", "message"),
    [
        ("a.tsv", {"sha256": "0" * 64}, f"its SHA-256 is {SHA256}"),
        ("cut.tsv", {"sha256": SHA256}, "connection was cut"),
        ("cut.tsv", {}, "connection was cut"),
        ("missing.tsv", {}, "cannot download.*404"),
    ],
)
def test_a_bad_download_leaves_nothing(server, name, checksum, message):
    with pytest.raises(InputError, match=message):
        build(recipe(train={"path": f"{server.url}/{name}", **checksum}))
    assert snapshot(".cache") == snapshot("out") == {}


def test_a_mirror_supplies_a_source_by_its_checksum_alone(server):
    write("mirror/a.tsv", "same name\tother file\n")
    write("mirror/deep/any-name", CONTENT)
    build(recipe(train={"path": f"{server.url}/a.tsv", "sha256": SHA256}), mirror="mirror")
    assert (TRAIN.read_bytes(), server.requests) == (CONTENT, 0)


def test_a_hub_source_is_read_at_its_pinned_revision(hub):
    pinned = hub.add({"data/a.tsv": CONTENT}, gated=True).refs["main"]
    hub.repo.commit({"data/a.tsv": b"later\trows\n"})
    build(recipe(train=f"hf://datasets/{hub.repo_id}@{pinned}/data/a.tsv"))
    assert len(tsv(TRAIN)) == 2
    with pytest.raises(InputError, match=r"pin hf://.* with a revision"):
        build(recipe(train=f"hf://datasets/{hub.repo_id}/data/a.tsv"))


def test_a_gated_source_gets_a_plain_message(hub, monkeypatch):
    hub.add({"a.tsv": CONTENT}, gated=True)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(InputError, match="is gated: accept its terms"):
        build(recipe(train=f"hf://datasets/{hub.repo_id}@main/a.tsv"))
