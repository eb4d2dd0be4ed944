"""Copy exactly what may be uploaded into a folder of its own, with a card that describes just that."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from mi_kh_tulu.auditing import Audit
from mi_kh_tulu.building import check_stays_inside, complete
from mi_kh_tulu.cards import Readme
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.publishing.hub_card import HubCard, keep_credits, says_the_same
from mi_kh_tulu.publishing.links import without_dead_links
from mi_kh_tulu.publishing.selection import Selection
from mi_kh_tulu.release import INFOS, MANIFEST, ORIGINAL_README, README, HubFolder, LocalFolder


@dataclass(frozen=True)
class Staged:
    folder: LocalFolder
    audit: Audit
    card_notes: list[str]


def stage(folder: LocalFolder, selection: Selection, hubs: list[HubFolder], into: Path, *, overwrite: bool) -> Staged:
    """`hubs` are the branches whose hand-written text and metadata are kept."""
    for path in selection.paths:
        check_stays_inside(folder.root, path)
        (into / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder.local(path), into / path)
    for hub in hubs:
        _require_readable_card(hub)
    manifest = selection.manifest
    credits = keep_credits(manifest, hubs)
    card = complete(into, manifest, None)
    assert card.audit, "a recorded release has a policy"

    staying = [path for hub in hubs for path in set(hub.paths()).difference(selection.deletions(hub))]
    local = Readme.parse(folder.read(README))
    body = without_dead_links(local.body, [*selection.paths, *staying, README, INFOS, MANIFEST])
    hub_card = HubCard(card, Readme(local.front_matter, body).to_bytes(), folder.read(ORIGINAL_README))
    for hub in hubs:
        hub_card.keep_edits(hub, overwrite=overwrite)
    readme, current = hub_card.readme(), hubs[-1].read(README) if hubs else None
    (into / README).write_bytes(current if current and says_the_same(readme, current) else readme.to_bytes())
    if current and card.supersedes_tables(current) and ORIGINAL_README not in (*selection.paths, *staying):
        (into / ORIGINAL_README).write_bytes(current)

    manifest.pushed_card = hub_card.record()
    manifest.pushed_card.keys |= credits
    (into / MANIFEST).write_bytes(manifest.to_bytes())
    return Staged(LocalFolder(into), card.audit, list(dict.fromkeys(hub_card.notes)))


def _require_readable_card(hub: HubFolder) -> None:
    content = hub.read(README)
    try:
        Readme.parse(content).metadata  # noqa: B018 (parsing is the check)
    except InputError as error:
        raise InputError(f"in {hub.repo} on the Hub, {error}") from None
