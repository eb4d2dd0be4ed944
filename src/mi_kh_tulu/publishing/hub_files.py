"""Compare files on the Hub with local ones, downloading as little as possible."""

from io import BytesIO
from pathlib import Path

from huggingface_hub.utils.sha import git_hash

from mi_kh_tulu.files import sha256_of
from mi_kh_tulu.release import HubFolder

_SHA256_DIGITS = 64


def is_same(local: Path, hub: HubFolder, path: str) -> bool:
    entry = hub.entries[path]
    if entry.size != local.stat().st_size:
        return False
    if entry.lfs:
        return bool(entry.lfs.sha256 == sha256_of(local))
    if entry.xet_hash:
        from hf_xet import hash_files

        return bool(entry.xet_hash == hash_files([str(local)])[0].hash)
    is_sha256_repo = len(entry.blob_id) == _SHA256_DIGITS
    return bool(entry.blob_id == git_hash(local.read_bytes(), "sha256" if is_sha256_repo else "sha1"))


def checksum_on(hub: HubFolder, path: str) -> str | None:
    """The file's SHA-256, or None if the Hub has no such file."""
    if not hub.has(path):
        return None
    entry = hub.entries[path]
    return str(entry.lfs.sha256) if entry.lfs else sha256_of(hub.local(path))


def lines_of(path: str, content: bytes | None) -> list[bytes]:
    """Each with its end. A TSV's rows are read past the CRs and blank lines that a web editor may leave."""
    content = content or b""
    if content and not content.endswith(b"\n"):
        content += b"\n"
    if path.endswith(".tsv"):
        return [line for line in BytesIO(content.replace(b"\r\n", b"\n")) if not line.isspace()]
    return BytesIO(content).readlines()
