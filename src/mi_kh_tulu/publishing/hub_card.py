"""The card for the Hub: ours, with whatever people have written into the one that is there.

Each push records digests of our own keys and paragraphs, as they were before the Hub's were merged in. Whatever
differs from that record on the Hub was edited there, and stays so through every later push.
"""

from collections import Counter
from dataclasses import replace

from mi_kh_tulu.cards import (
    CREDIT_KEYS,
    Card,
    Metadata,
    Readme,
    as_list,
    credits_of,
    replace_keys,
    short_digest,
    stated_credits,
)
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.publishing.hub_edits import last_push
from mi_kh_tulu.publishing.merging import merge
from mi_kh_tulu.release import README, HubFolder, Manifest, PushedCard

# These follow from the recipe, so an edit to them can be neither kept nor dropped without a word.
_FROM_THE_RECIPE = ("license", "configs")
_MEASURED = ("configs", "language", "size_categories")
_ABSENT = short_digest(None)


def keep_credits(manifest: Manifest, hubs: list[HubFolder]) -> dict[str, str]:
    """Put a citation or homepage that was written on the Hub into `manifest`. Returns the digests of our own."""
    ours = {name: credits_of(manifest, name) for name in manifest.configs}
    for hub in hubs:
        pushed, shared = _last_pushed_card(manifest, hub), stated_credits(hub)
        for name, config in manifest.configs.items():
            for key, value in (shared | stated_credits(hub, name)).items():
                last = pushed.keys.get(f"{name}.{key}") if pushed else None
                is_theirs = short_digest(value) != last if last else key not in ours[name]
                if is_theirs:
                    setattr(config, key, value)
    return {f"{name}.{key}": short_digest(ours[name].get(key)) for name in ours for key in CREDIT_KEYS}


class HubCard:
    def __init__(self, card: Card, local_readme: bytes | None, original: bytes | None) -> None:
        """`original` is the README as it was at a takeover."""
        self._card, self._original, self._ours = card, original, card.hub_readme(local_readme)
        self._paragraphs = self._own_paragraphs(self._ours)
        self._keys: Metadata = {}
        self.notes: list[str] = []

    def keep_edits(self, hub: HubFolder, *, overwrite: bool) -> None:
        content = hub.read(README)
        if not content:
            return
        theirs, latest = Readme.parse(content), hub.recorded.pushed_card if hub.recorded else None
        if latest:
            paragraphs, base = self._written_paragraphs(theirs, latest), self._at_last_push(hub, latest)
        else:
            paragraphs = self._own_paragraphs(self._card.hub_readme(content))
            base = PushedCard(keys={}, paragraphs=[]) if theirs.has_card else self._at_takeover()
        self._keep_keys(theirs.metadata, base.keys, hub.repo, overwrite)
        self._keep_paragraphs(paragraphs, base.paragraphs)

    def readme(self) -> Readme:
        merged = self._card.hub_readme(self._ours.with_paragraphs(self._paragraphs).to_bytes())
        kept = {key: value for key, value in self._keys.items() if value is not None}
        return replace(merged, front_matter=replace_keys(merged.front_matter, kept, remove=self._keys))

    def record(self) -> PushedCard:
        generated = [paragraph.text for paragraph in self.readme().paragraphs() if paragraph.is_between_markers]
        return _digests(self._ours.metadata, self._own_paragraphs(self._ours) + generated)

    def _own_paragraphs(self, readme: Readme) -> list[str]:
        return [p.text for p in readme.paragraphs() if not p.is_between_markers and p.text != self._card.title]

    def _written_paragraphs(self, readme: Readme, pushed: PushedCard) -> list[str]:
        """All that people wrote, even between our markers."""
        known = set(pushed.paragraphs)
        written = (p for p in readme.paragraphs() if not (p.is_between_markers and short_digest(p.text) in known))
        return [paragraph.text for paragraph in written if paragraph.text != self._card.title]

    def _at_last_push(self, hub: HubFolder, latest: PushedCard) -> PushedCard:
        """The latest push may be someone else's. Its prose and keys are edits, but what it measured is not."""
        ours = _last_pushed_card(self._card.manifest, hub) or latest
        measured = {key: latest.keys.get(key, _ABSENT) for key in _MEASURED}
        return PushedCard(keys=ours.keys | measured, paragraphs=ours.paragraphs)

    def _at_takeover(self) -> PushedCard:
        if self._original is None:
            return PushedCard(keys={}, paragraphs=[])
        paragraphs = self._own_paragraphs(self._card.hub_readme(self._original))
        return _digests(Readme.parse(self._original).metadata, paragraphs)

    def _keep_keys(self, theirs: Metadata, base: dict[str, str], repo: str, overwrite: bool) -> None:
        ours, kept = self._ours.metadata, {}
        for key in dict.fromkeys([*theirs, *ours]):
            value = theirs.get(key)
            if short_digest(value) in (base.get(key, _ABSENT), short_digest(ours.get(key))) or key == "dataset_info":
                continue
            if key in _FROM_THE_RECIPE and key in ours:
                if key in base and not overwrite:
                    raise InputError(
                        f"`{key}` was edited in the {README} of {repo}, and this push would undo that. The key follows "
                        "from the recipe: make the same change there and `build`, or pass --overwrite-edits"
                    )
                if key == "license":
                    self.notes.append(f"`license` changes from {_shown(value)} to {_shown(ours[key])}")
            elif key == "language":
                if key in base and (added := [code for code in as_list(value) if code not in ours[key]]):
                    kept[key] = ours[key] + added
            else:
                kept[key] = value
        if kept:
            self._keys |= kept
            self.notes.append(f"kept as on the Hub: {', '.join(f'`{key}`' for key in kept)}")

    def _keep_paragraphs(self, theirs: list[str], base: list[str]) -> None:
        texts = {short_digest(text): text for text in (*theirs, *self._paragraphs)}
        ours = list(map(short_digest, self._paragraphs))
        merged = merge(base, list(map(short_digest, theirs)), ours)
        self._paragraphs = [texts[digest] for digest in merged]
        if added := (Counter(merged) - Counter(ours)).total():
            self.notes.append(f"{added:,} paragraph(s) that were written on the Hub are kept")
        if removed := (Counter(ours) - Counter(merged)).total():
            self.notes.append(f"{removed:,} paragraph(s) that were changed or deleted on the Hub do not come back")


def says_the_same(readme: Readme, content: bytes | None) -> bool:
    """The Hub's editor rewrites the YAML in its own style, which is no reason for a commit."""
    other = Readme.parse(content)
    return readme.metadata == other.metadata and _texts(readme) == _texts(other)


def _texts(readme: Readme) -> list[str]:
    return [paragraph.text for paragraph in readme.paragraphs()]


def _last_pushed_card(manifest: Manifest, hub: HubFolder) -> PushedCard | None:
    pushed = last_push(manifest, hub)
    return pushed.pushed_card if pushed else None


def _digests(metadata: Metadata, paragraphs: list[str]) -> PushedCard:
    keys = {str(key): short_digest(value) for key, value in metadata.items()}
    return PushedCard(keys=keys, paragraphs=list(map(short_digest, paragraphs)))


def _shown(value: object) -> str:
    return ", ".join(map(str, as_list(value))) or "none"
