"""Find the e-mail addresses and phone numbers that a push would publish."""

import json
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mi_kh_tulu.publishing.hub_files import lines_of
from mi_kh_tulu.publishing.plan import Change
from mi_kh_tulu.quality import has_contact_details
from mi_kh_tulu.release import LOGS, HubFolder, LocalFolder


@dataclass(frozen=True)
class ContactRow:
    path: str
    line: int
    text: str

    @property
    def is_logged(self) -> bool:
        return self.path.startswith(f"{LOGS}/")


def new_contact_rows(staged: LocalFolder, hub: HubFolder | None, changes: list[Change]) -> list[ContactRow]:
    """In data files and logs, without the rows that the Hub's copy has already. Data comes first."""
    found = []
    for path in (change.path for change in changes if change.action != "delete" and "/" in change.path):
        published = set(lines_of(path, hub.read(path))) if hub else set()
        lines = lines_of(path, staged.read(path))
        texts = pa.array(map(_logged_text, lines) if path.startswith(f"{LOGS}/") else lines, pa.large_string())
        hits = np.flatnonzero(has_contact_details(texts)).tolist()
        found += [ContactRow(path, at + 1, texts[at].as_py().rstrip("\n")) for at in hits if lines[at] not in published]
    return sorted(found, key=lambda row: row.is_logged)


def _logged_text(line: bytes) -> str:
    """Of a JSON entry only the texts, since a score or a file's name can look like a phone number."""
    text = line.decode(errors="replace")
    try:
        texts = [value for key, value in json.loads(text).items() if isinstance(value, str) and "file" not in key]
    except (ValueError, AttributeError):  # An adopted log may be in any format.
        return text
    return "\t".join(texts).encode(errors="replace").decode()
