"""Enough of the Hugging Face Hub's HTTP interface, on 127.0.0.1, for the real clients to work against."""

import base64
import hashlib
import json
import re
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_stand_in_token"
LFS_FROM_BYTES = 100_000
_REPO = r"(?P<name>[^/]+/[^/]+)"


class RefusalError(Exception):
    def __init__(self, status, code=""):
        self.status, self.code = status, code


class Repo:
    def __init__(self, files, gated=False):
        self.commits, self.refs, self.gated = {}, {}, gated
        self.commit({".gitattributes": b""} | files)

    def commit(self, files, ref="main"):
        self.refs[ref] = commit = secrets.token_hex(20)
        self.commits[commit] = files
        return commit

    def resolve(self, revision):
        if (commit := self.refs.get(revision or "main", revision)) not in self.commits:
            raise RefusalError(404, "RevisionNotFound")
        return commit

    @property
    def files(self):
        return self.commits[self.refs["main"]]

    def entries(self, revision):
        files = self.commits[self.resolve(revision)]
        folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
        entries = {folder: {"type": "directory", "path": folder, "oid": "0" * 40} for folder in folders}
        for path, content in files.items():
            entries[path] = {"type": "file", "path": path, "size": len(content), "oid": _blob_id(content)}
            if len(content) >= LFS_FROM_BYTES:
                lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
                entries[path] |= {"lfs": lfs, "oid": _blob_id(lfs["oid"].encode())}
        return entries


def _blob_id(content):
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


class StandInHub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.repos, self.lfs, self.hang_up_on = {}, {}, None
        self.repo_id = f"owner/data-{secrets.token_hex(4)}"  # New each time, since the clients cache by name.

    def add(self, files, name=None, gated=False):
        self.repos[name or self.repo_id] = repo = Repo(files, gated)
        return repo

    @property
    def repo(self):
        return self.repos[self.repo_id]


class _Handler(BaseHTTPRequestHandler):
    ROUTES = (
        ("POST", "/api/repos/create", "create"),
        ("POST", "/api/validate-yaml", "validate"),
        ("GET", f"/api/datasets/{_REPO}(?:/revision/(?P<revision>.+))?", "info"),
        ("GET", f"/api/datasets/{_REPO}/refs", "refs"),
        ("GET", f"/api/datasets/{_REPO}/tree/(?P<revision>[^/]+)/?(?P<path>.*)", "tree"),
        ("POST", f"/api/datasets/{_REPO}/paths-info/(?P<revision>.+)", "paths_info"),
        ("POST", f"/api/datasets/{_REPO}/preupload/.+", "preupload"),
        ("POST", f"/api/datasets/{_REPO}/commit/main", "commit"),
        ("POST", f"/api/datasets/{_REPO}/tag/(?P<revision>.+)", "tag"),
        ("POST", f"/datasets/{_REPO}.git/info/lfs/objects/batch", "lfs_batch"),
        ("PUT", "/lfs/(?P<oid>.+)", "lfs_put"),
        ("GET HEAD", f"/datasets/{_REPO}/resolve/(?P<revision>[^/]+)/(?P<path>.+)", "resolve"),
    )

    def log_message(self, *_):
        pass

    def handle_request(self):
        address = urlsplit(self.path)
        self.query, self.body = parse_qs(address.query), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            for methods, pattern, action in self.ROUTES:
                if self.command in methods and (match := re.fullmatch(pattern, address.path)):
                    if action == self.server.hang_up_on:
                        return
                    is_write = action in ("create", "preupload", "commit", "tag", "lfs_batch")
                    if is_write and self.headers.get("Authorization") != f"Bearer {TOKEN}":
                        raise RefusalError(403)
                    found = {key: value and unquote(value) for key, value in match.groupdict().items()}
                    if "name" in found:
                        self.name = found.pop("name")
                        if not (repo := self.server.repos.get(self.name)):
                            raise RefusalError(404, "RepoNotFound")
                        found["repo"] = repo
                    if (answer := getattr(self, action)(**found)) is not None:
                        self.reply(200, json.dumps(answer).encode(), {"Content-Type": "application/json"})
                    return
            raise RefusalError(404)
        except RefusalError as refusal:
            self.reply(refusal.status, b'{"error": "refused"}', {"X-Error-Code": refusal.code})

    do_GET = do_HEAD = do_POST = do_PUT = handle_request

    def reply(self, status, content, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        if name in self.server.repos:
            raise RefusalError(409)
        self.server.add({}, name)
        return {"url": f"{self.server.url}/datasets/{name}"}

    def validate(self):
        return {}

    def info(self, repo, revision):
        commit = repo.resolve(revision)
        siblings = [{"rfilename": path} for path in repo.commits[commit]]
        return {"id": self.name, "sha": commit, "gated": repo.gated and "manual", "siblings": siblings}

    def refs(self, repo):
        tags = [{"name": n, "ref": n, "targetCommit": c} for n, c in repo.refs.items() if n != "main" and "/" not in n]
        return {"branches": [], "converts": [], "tags": tags}

    def tree(self, repo, revision, path):
        entries, prefix = repo.entries(revision), path and f"{path}/"
        if path and entries.get(path, {}).get("type") != "directory":
            raise RefusalError(404, "EntryNotFound")
        is_recursive = self.query.get("recursive", [""])[0].lower() == "true"
        return [e for p, e in entries.items() if p.startswith(prefix) and (is_recursive or "/" not in p[len(prefix) :])]

    def paths_info(self, repo, revision):
        return [
            entry for path, entry in repo.entries(revision).items() if path in parse_qs(self.body.decode())["paths"]
        ]

    def preupload(self, repo):
        files = json.loads(self.body)["files"]
        modes = {file["path"]: "lfs" if file["size"] >= LFS_FROM_BYTES else "regular" for file in files}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def lfs_batch(self, repo):
        objects = json.loads(self.body)["objects"]
        return {
            "objects": [o | {"actions": {"upload": {"href": f"{self.server.url}/lfs/{o['oid']}"}}} for o in objects]
        }

    def lfs_put(self, oid):
        self.server.lfs[oid] = self.body
        return {}

    def commit(self, repo):
        files = dict(repo.files)
        for kind, value in (json.loads(line).values() for line in self.body.splitlines()):
            if kind == "header" and value.get("parentCommit") != repo.refs["main"]:
                raise RefusalError(412)
            if kind == "deletedFile":
                del files[value["path"]]
            elif kind != "header":
                files[value["path"]] = (
                    base64.b64decode(value["content"]) if kind == "file" else self.server.lfs[value["oid"]]
                )
        is_pr, page = "create_pr" in self.query, f"{self.server.url}/datasets/{self.name}"
        commit = repo.commit(files, "refs/pr/1" if is_pr else "main")
        pull_request = f"{page}/discussions/1" if is_pr else None
        return {"commitOid": commit, "commitUrl": f"{page}/commit/{commit}", "pullRequestUrl": pull_request}

    def tag(self, repo, revision):
        repo.refs[json.loads(self.body)["tag"]] = repo.resolve(revision)
        return {}

    def resolve(self, repo, revision, path):
        if repo.gated and self.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise RefusalError(403, "GatedRepo")
        commit = repo.resolve(revision)
        if (content := repo.commits[commit].get(path)) is None:
            raise RefusalError(404, "EntryNotFound")
        entry = repo.entries(commit)[path]
        headers = {"ETag": f'"{entry.get("lfs", entry)["oid"]}"', "X-Repo-Commit": commit}
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            self.reply(206, content[int(span[1]) : int(span[2] or len(content)) + 1], headers)
        else:
            self.reply(200, content, headers)
