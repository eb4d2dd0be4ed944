"""The card's tables of what a release holds."""

from dataclasses import dataclass

from mi_kh_tulu.auditing import DataFiles
from mi_kh_tulu.cards.markdown import Markdown, code, link, table
from mi_kh_tulu.release import SHORT_HASH, SPLITS, TEST, VALIDATION, Manifest, licence_links, log_paths
from mi_kh_tulu.text import language


@dataclass(frozen=True)
class Tables:
    manifest: Manifest
    files: DataFiles

    def _configs(self, width: int) -> list[str]:
        return [name for name in self.files if len(self.manifest.configs[name].languages) == width]

    def _sizes(self, config: str) -> list[int | None]:
        return [self.files[config][split].rows if split in self.files[config] else None for split in SPLITS]

    def languages(self) -> str:
        rows = []
        for name, files in self.files.items():
            spoken = [language(label) for label in self.manifest.configs[name].languages]
            names = " → ".join(f"{known.name} ({known.code})" for known in spoken)
            scripts = " → ".join(script or "–" for script in next(iter(files.values())).scripts)
            rows.append([code(name), names, scripts, " → ".join(known.family or "–" for known in spoken)])
        return table(["Config", "Languages", "Script", "Family"], rows)

    def splits(self) -> str:
        def mean_tokens(name: str) -> str | None:
            test = self.files[name].get(TEST)
            return " / ".join(f"{mean:.1f}" for mean in test.mean_tokens) if test else None

        rows = ([code(name), *self._sizes(name), mean_tokens(name)] for name in self._configs(2))
        return table(["Config", *map(str.title, SPLITS), "Mean test tokens (source / target)"], rows)

    def monolingual(self) -> str:
        rows = ([code(name), *self._sizes(name)] for name in self._configs(1))
        return table(["Config", *map(str.title, SPLITS)], rows)

    def hashes(self) -> str:
        def short(name: str, split: str) -> Markdown | None:
            return code(self.files[name][split].sha256[:SHORT_HASH]) if split in self.files[name] else None

        rows = [[code(name), short(name, VALIDATION), short(name, TEST)] for name in self.files]
        return table(["Config", "Validation", "Test"], (row for row in rows if any(row[1:])))

    def layout(self) -> str:
        rows = (
            [code(name), Markdown(", ".join(code(file.path) for file in files.values()))]
            for name, files in self.files.items()
        )
        return table(["Config", "Files"], rows)

    def has_logs(self) -> bool:
        return any(path in self.manifest.outputs for name in self.files for path in log_paths(name))

    def licences(self) -> str:
        rows = []
        for name in self.files:
            config = self.manifest.configs[name]
            commercial = {True: "allowed", False: "not allowed", None: "not known"}[config.terms.commercial]
            licence = config.terms.license or "none stated"
            if config.terms.withheld:
                licence += f"; not redistributable, because {config.terms.withheld.replace('`', '')}"
            rows.append([code(name), licence, commercial, config.full_credit or "–"])
        return table(["Config", "Licence", "Commercial use", "Credit"], rows)

    def licence_texts(self) -> str:
        terms = [self.manifest.configs[name].terms for name in self.files]
        links = {(name, address) for each in terms for name, address in licence_links(each).items() if address}
        return ", ".join(link(name, address) for name, address in sorted(links))

    def sources(self) -> str:
        rows = (
            [code(name), source.name, source.rows, source.kept, source.license or "–", source.credit or "–"]
            for name, config in self.manifest.configs.items()
            if name in self.files and config.lists_sources
            for source in config.sources
        )
        return table(["Config", "Source", "Rows", "After filters", "Licence", "Credit"], rows)
