"""Enough of the Hugging Face Hub's HTTP interface, on 127.0.0.1, for the real clients to work against."""

import base64
import json
import re
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import langcodes
import yaml
from stand_in_repo import LFS_FROM_BYTES, USER, RefusalError, Repo

TOKEN = "hf_stand_in_token"
_REPO = r"(?P<name>[^/]+/[^/]+)"
_DATE = "2026-01-01T00:00:00.000Z"
_LICENCES = """
    apache-2.0 mit bsd-2-clause bsd-3-clause cc0-1.0 cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0
    cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cdla-sharing-1.0
    cdla-permissive-2.0 odbl odc-by pddl unlicense unknown other
"""


def _is_iso_639(code):
    return bool(re.fullmatch("[a-z]{2,3}", code)) and langcodes.tag_is_valid(code)


def metadata_errors(readme):
    """The Hub's objections to a card, as far as they are known to us."""
    metadata = (yaml.safe_load(readme.split("---\n")[1]) if readme.startswith("---\n") else None) or {}

    def listed(key):
        value = metadata.get(key, [])
        return value if isinstance(value, list) else [value]

    is_valid = {
        "language": all(code == "multilingual" or _is_iso_639(str(code)) for code in listed("language")),
        "license": set(listed("license")) <= set(_LICENCES.split()),
        "license_name": re.fullmatch("[a-z0-9.-]+", metadata.get("license_name", "a")),
        "pretty_name": isinstance(metadata.get("pretty_name", ""), str),
        "extra_gated_prompt": isinstance(metadata.get("extra_gated_prompt", ""), str),
    }
    return [f'"{key}" is not valid' for key, valid in is_valid.items() if not valid]


class StandInHub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.repos, self.lfs, self.hang_up_on = {}, {}, None
        self.refuse = {}  # By action: a status and a message, such as {"commit": (403, "storage quota exceeded")}.
        self.requests = []  # Each action, with its Authorization header.
        self.private_by_default = False  # An organisation's setting.
        self.repo_id = f"owner/data-{secrets.token_hex(4)}"  # New each time, since the clients cache by name.

    def add(self, files, name=None, **settings):
        self.repos[name or self.repo_id] = repo = Repo(files, **settings)
        return repo

    @property
    def repo(self):
        return self.repos[self.repo_id]


class _Handler(BaseHTTPRequestHandler):
    NEED_TOKEN = ("create", "preupload", "commit", "tag", "delete_tag", "squash", "lfs_batch", "whoami")
    ROUTES = (
        ("POST", "/api/repos/create", "create"),
        ("POST", "/api/validate-yaml", "validate"),
        ("GET", f"/api/datasets/{_REPO}(?:/revision/(?P<revision>.+))?", "info"),
        ("GET", "/api/whoami-v2", "whoami"),
        ("GET", f"/api/datasets/{_REPO}/discussions", "discussions"),
        ("GET", f"/api/datasets/{_REPO}/commits/(?P<revision>.+)", "commits"),
        ("GET", f"/api/datasets/{_REPO}/refs", "refs"),
        ("GET", f"/api/datasets/{_REPO}/tree/(?P<revision>[^/]+)/?(?P<path>.*)", "tree"),
        ("POST", f"/api/datasets/{_REPO}/paths-info/(?P<revision>.+)", "paths_info"),
        ("POST", f"/api/datasets/{_REPO}/preupload/.+", "preupload"),
        ("POST", f"/api/datasets/{_REPO}/commit/(?P<revision>.+)", "commit"),
        ("POST", f"/api/datasets/{_REPO}/tag/(?P<revision>.+)", "tag"),
        ("DELETE", f"/api/datasets/{_REPO}/tag/(?P<tag>.+)", "delete_tag"),
        ("POST", f"/api/datasets/{_REPO}/super-squash/main", "squash"),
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
                    self.server.requests.append((action, self.headers.get("Authorization")))
                    if action in self.server.refuse:
                        status, message = self.server.refuse[action]
                        raise RefusalError(status, message=message)
                    if action in self.NEED_TOKEN and not self.has_token:
                        raise RefusalError(403)
                    found = {key: value and unquote(value) for key, value in match.groupdict().items()}
                    if "name" in found:
                        self.name = found.pop("name")
                        repo = self.server.repos.get(self.name)
                        if not repo or (repo.private and not self.has_token):
                            raise RefusalError(404, "RepoNotFound")
                        found["repo"] = repo
                    if (answer := getattr(self, action)(**found)) is not None:
                        self.reply(200, json.dumps(answer).encode(), {"Content-Type": "application/json"})
                    return
            raise RefusalError(404)
        except RefusalError as refusal:
            answer = {"error": refusal.message, "errors": [{"message": refusal.message}]}
            headers = {"X-Error-Code": refusal.code, "X-Error-Message": refusal.message}
            self.reply(refusal.status, json.dumps(answer).encode(), headers)

    @property
    def has_token(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = handle_request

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
        private = asked["visibility"] == "private" if "visibility" in asked else self.server.private_by_default
        self.server.add({}, name, private=private)
        return {"url": f"{self.server.url}/datasets/{name}"}

    def validate(self):
        if errors := metadata_errors(json.loads(self.body)["content"]):
            raise RefusalError(400, message="; ".join(errors))
        return {}

    def whoami(self):
        return {"name": USER}

    def discussions(self, repo):
        common = {"createdAt": _DATE, "repo": {"name": self.name, "type": "dataset"}, "isPullRequest": True}
        found = [
            request | common
            for request in repo.pull_requests
            if self.query.get("status") != ["open"] or request["status"] == "open"
            if self.query.get("author") in (None, [request["author"]["name"]])
        ]
        return {"count": len(found), "start": 0, "discussions": found}

    def commits(self, repo, revision):
        common = {"authors": [{"user": USER}], "date": _DATE, "title": "", "message": ""}
        return [{"id": commit} | common for commit in repo.history(revision)]

    def info(self, repo, revision):
        commit = repo.resolve(revision)
        siblings = [{"rfilename": path} for path in repo.commits[commit]]
        access = {"gated": repo.gated and "manual", "private": repo.private}
        return {"id": self.name, "sha": commit, "siblings": siblings} | access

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

    def commit(self, repo, revision):
        header, *operations = (json.loads(line).values() for line in self.body.splitlines())
        _, header = header
        if header.get("parentCommit") != repo.resolve(revision):
            raise RefusalError(412)
        files = dict(repo.commits[repo.resolve(revision)])
        for kind, value in operations:
            if kind == "deletedFile":
                del files[value["path"]]
            else:
                files[value["path"]] = (
                    base64.b64decode(value["content"]) if kind == "file" else self.server.lfs[value["oid"]]
                )
        page, pull_request = f"{self.server.url}/datasets/{self.name}", None
        if "create_pr" in self.query:
            number = repo.open_pull_request(files, header["summary"])
            commit, pull_request = repo.refs[f"refs/pr/{number}"], f"{page}/discussions/{number}"
        else:
            commit = repo.commit(files, revision)
        return {"commitOid": commit, "commitUrl": f"{page}/commit/{commit}", "pullRequestUrl": pull_request}

    def tag(self, repo, revision):
        repo.refs[json.loads(self.body)["tag"]] = repo.resolve(revision)
        return {}

    def delete_tag(self, repo, tag):
        if not repo.refs.pop(tag, None):
            raise RefusalError(404, "RevisionNotFound")
        return {}

    def squash(self, repo):
        repo.squash()
        return {}

    def resolve(self, repo, revision, path):
        if repo.gated and not self.has_token:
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
