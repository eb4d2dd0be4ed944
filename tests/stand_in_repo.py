"""A dataset repo of the stand-in Hub: its commits, refs and pull requests."""

import hashlib
import re
import secrets
import tempfile

USER = "maintainer"
LFS_FROM_BYTES = 100_000


class RefusalError(Exception):
    def __init__(self, status, code="", message="refused"):
        self.status, self.code, self.message = status, code, message


class Repo:
    """`xet` gives large files a Xet hash and no `lfs` entry. `algorithm` makes the ids of blobs and commits."""

    def __init__(self, files, gated=False, private=False, xet=False, algorithm="sha1"):
        self.commits, self.parents, self.refs, self.pull_requests = {}, {}, {}, []
        self.gated, self.private, self.xet, self.algorithm = gated, private, xet, algorithm
        self.commit({".gitattributes": b""} | files)

    def commit(self, files, ref="main"):
        commit = secrets.token_hex(hashlib.new(self.algorithm).digest_size)
        self.commits[commit], self.parents[commit] = files, self.refs.get(ref, self.refs.get("main"))
        self.refs[ref] = commit
        return commit

    def edit(self, changes):
        """As an owner does on the web. None deletes a file."""
        return self.commit({path: content for path, content in (self.files | changes).items() if content is not None})

    def open_pull_request(self, files, title, author=USER):
        number = len(self.pull_requests) + 1
        self.pull_requests.append({"num": number, "title": title, "author": {"name": author}, "status": "open"})
        self.commit(files, f"refs/pr/{number}")
        return number

    def merge(self, number):
        self.pull_requests[number - 1]["status"] = "merged"
        self.commit(self.commits[self.refs[f"refs/pr/{number}"]])

    def history(self, revision):
        commit = self.resolve(revision)
        while commit:
            yield commit
            commit = self.parents[commit]

    def squash(self):
        """As `super_squash_history` does. Tags still hold what they held."""
        self.parents[self.commit(self.files)] = None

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
            entries[path] = {"type": "file", "path": path, "size": len(content), "oid": self._blob_id(content)}
            if len(content) >= LFS_FROM_BYTES:
                lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
                entries[path]["oid"] = self._blob_id(lfs["oid"].encode())  # Of the pointer.
                entries[path] |= {"xetHash": _xet_hash(content)} if self.xet else {"lfs": lfs}
        return entries

    def _blob_id(self, content):
        return hashlib.new(self.algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


def _xet_hash(content):
    import hf_xet

    with tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        return hf_xet.hash_files([file.name])[0].hash
