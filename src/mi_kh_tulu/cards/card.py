"""The dataset card: everything in a release that is generated from its data files."""

from dataclasses import dataclass, replace

from mi_kh_tulu.auditing import Audit, DataFiles, audit
from mi_kh_tulu.cards import front_matter, metadata, placing
from mi_kh_tulu.cards.facts import stated_credits
from mi_kh_tulu.cards.markdown import escape
from mi_kh_tulu.cards.outline import Outline
from mi_kh_tulu.cards.readme import Readme
from mi_kh_tulu.cards.sections import TITLES, render_sections
from mi_kh_tulu.release import Folder, Manifest


@dataclass(frozen=True)
class Card:
    manifest: Manifest
    files: DataFiles
    audit: Audit | None
    sections: dict[str, str]

    @property
    def infos(self) -> bytes:
        return metadata.dataset_infos(self.manifest, self.files)

    @property
    def title(self) -> str:
        """For a README that has none."""
        return f"# {escape(self.manifest.name)}"

    def readme(self, existing: bytes | None) -> bytes:
        """A README with this card in it, and its prose as it was."""
        return self._merged_into(Readme.parse(existing or f"{self.title}\n".encode())).to_bytes()

    def hub_readme(self, existing: bytes | None) -> Readme:
        """The same without the tool's manual, and leading with what the data is and how to load it."""
        readme = Readme.parse(existing).without_manual()
        if not Outline(readme.prose).title:
            readme = replace(readme, body=f"{self.title}\n\n{readme.body}")
        return self._merged_into(placing.with_intro_first(readme))

    def supersedes_tables(self, existing: bytes | None) -> bool:
        """Whether `readme` would take out tables that were typed by hand."""
        return bool(placing.superseded_tables(Readme.parse(existing), self.sections, self.manifest.configs))

    def _merged_into(self, readme: Readme) -> Readme:
        readme = placing.with_sections_placed(readme, self.sections, self.manifest.configs)
        stated = readme.metadata
        # A key that we wrote is ours to refresh until someone changes it.
        ours = [
            key
            for key, digest in (readme.defaults or {}).items()
            if front_matter.short_digest(stated.get(key)) == digest
        ]
        defaults = {"pretty_name": Outline(readme.prose).title or self.manifest.name}
        defaults |= metadata.default_keys(self.manifest, self.files)
        defaults = {key: value for key, value in defaults.items() if key in ours or stated.get(key) is None}
        keys = defaults | metadata.front_matter(self.manifest, self.files)
        readme = replace(readme, front_matter=front_matter.replace_keys(readme.front_matter, keys, remove=ours))
        return readme.filled(self._remainder(readme.placed_sections), self.sections, defaults)

    def _remainder(self, placed: list[str]) -> str:
        """The sections that have no place of their own among the prose."""
        parts = ["## This release" if "splits" in placed else "## The data"]
        for name, title in TITLES.items():
            if self.sections[name] and name not in placed:
                parts += [f"### {title}", self.sections[name]] if title else [self.sections[name]]
        return "\n\n".join(parts)


def make_card(folder: Folder, files: DataFiles) -> Card:
    """The card that a release's files call for. Its claims come from checking them again."""
    manifest = folder.manifest
    if not folder.recorded:
        manifest = manifest.model_copy(deep=True, update=stated_credits(folder))
        for name, config in manifest.configs.items():
            manifest.configs[name] = config.model_copy(update=stated_credits(folder, name))
    checked = audit(folder, files, manifest.policy) if manifest.policy else None
    return Card(manifest, files, checked, render_sections(manifest, files, checked))
