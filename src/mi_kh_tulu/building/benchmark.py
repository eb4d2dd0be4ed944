"""Keep a config's released validation and test splits, unless its recipe or the user asks for new ones."""

from collections import Counter
from dataclasses import replace
from typing import Literal

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.benchmark_basis import (
    EVALUATION,
    basis_of,
    digest_of,
    inputs_changed,
    sources_of,
    what_changed,
)
from mi_kh_tulu.building.benchmark_changes import describe_edit
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.difference import difference
from mi_kh_tulu.building.erasure import Erased
from mi_kh_tulu.building.fixed_split import FixedSplit, lines_of
from mi_kh_tulu.building.origins import on_skipped_lines, origins, with_origins
from mi_kh_tulu.building.recipe import Recipe
from mi_kh_tulu.drop_reasons import ERASED, EXCLUDED
from mi_kh_tulu.release import TRAIN, Erratum, FormerSource, LocalFolder
from mi_kh_tulu.text import ABSENT


class Benchmark:
    """Sets `rows.fixed` to the evaluation splits that must not be made anew."""

    def __init__(self, rows: ConfigRows, recipe: Recipe, previous: LocalFolder, *, renew: bool) -> None:
        self._rows, self._previous, self._erased, self._renew = rows, previous, Erased(recipe.erased), renew
        self._name = rows.name
        self.record = basis_of(rows, recipe.seed)
        self.errata: list[Erratum] = []
        self.notes: list[str] = []
        self.objections: list[str] = []
        """Changes that only a request for a new benchmark allows."""
        self.new_pins: dict[str, str] = {}
        """Checksums in the recipe, and those of the files as they are now."""
        self.lost: dict[str, str] = {}
        """If a file to keep is gone: the checksum of each split, which making it anew must reproduce."""
        manifest = previous.recorded
        old = manifest.configs.get(rows.name) if manifest and (recipe.sample or not manifest.sample) else None
        if old and len(old.languages) != len(rows.config.languages):
            old = None
        self._checksums = {
            split: previous.manifest.outputs[record.path].sha256
            for split, record in (old.splits.items() if old else ())
            if split != TRAIN and record.path in previous.manifest.outputs
        }
        for split in rows.frozen:
            self._freeze(split)
        if renew or not self._checksums:
            return
        if self.record and not rows.frozen:
            self._keep_if_unchanged(what_changed(rows, self.record, previous.manifest))
        elif gone := [split for split in self._checksums if split not in rows.frozen]:
            self._keep_if_unchanged(f"its recipe no longer has a {' or '.join(gone)} split")

    def _keep_if_unchanged(self, change: str | None) -> None:
        if change and self._rows.config.frozen:
            self.objections.append(f"{self._name} is frozen, but {change}.")
        elif change:
            self.notes.append(f"{self._name}: its benchmark was not kept, because {change}")
        else:
            splits = [split for split in EVALUATION if split in self._previous.manifest.configs[self._name].splits]
            released = {split: FixedSplit.released(self._previous, self._name, split) for split in splits}
            if None in released.values():
                self.lost = self._checksums
                return
            for split, kept in released.items():
                assert kept
                self._keep(split, kept)

    def _keep(self, split: str, kept: FixedSplit) -> None:
        rows, is_drawn = self._rows, bool(self._rows.config.split)
        if (recorded := self._checksums.get(split)) and recorded != kept.sha256:  # By a build that was interrupted.
            self._erratum(split, "edited", recorded, kept)
        positions = origins(kept.rows, rows, TRAIN if is_drawn else split)
        kept = replace(kept, rows=with_origins(kept.rows, rows, positions))
        is_erased = self._erased.among(kept.rows)
        kept, positions = self._correct(split, kept, is_erased, ERASED), positions[~is_erased]
        is_excluded = np.array([p != ABSENT and rows.reason(p) == EXCLUDED for p in positions.tolist()], np.bool_)
        is_excluded[positions == ABSENT] = on_skipped_lines(kept.rows.take(np.flatnonzero(positions == ABSENT)), rows)
        kept, positions = self._correct(split, kept, is_excluded, EXCLUDED), positions[~is_excluded]
        rows.fixed[split], found = kept, positions[positions != ABSENT]
        for reason, count in Counter(filter(None, map(rows.reason, found.tolist()))).items():
            self.notes.append(f"{self._name}: {count:,} {split} row(s) stay only because the split is kept ({reason})")
        rows.move(found, split)
        if is_drawn and len(found) < len(positions):
            self._account_for_missing_rows(split, kept, len(positions) - len(found), len(found))

    def _account_for_missing_rows(self, split: str, kept: FixedSplit, missing: int, found: int) -> None:
        swapped = kept.rows.with_columns(kept.rows.columns[::-1])
        if np.count_nonzero(origins(swapped, self._rows, TRAIN) != ABSENT) > max(found, missing // 2):
            self.objections.append(f"{self._name}: its sources are now the other way round from its {split} split.")
        self.notes.append(f"{self._name}: {missing:,} row(s) of the kept {split} split are no longer in its sources")
        old = self._previous.manifest.configs[self._name]
        earlier = [FormerSource(name=s.name, license=s.license, credit=s.credit) for s in old.sources]
        present = {source.name for _, source in self._rows.sources}
        assert self.record
        self.record.former_sources = [
            source
            for source in (*(old.benchmark.former_sources if old.benchmark else ()), *earlier)
            if source.name not in present
        ]

    def _freeze(self, split: str) -> None:
        assert self.record
        rows, (source,) = self._rows, sources_of(self._rows, split)
        file, recorded = source.inputs[0], self._checksums.get(split)
        given = FixedSplit.of(rows.frozen[split], file.file, len(rows.config.languages))
        given = given.without(self._erased.among(given.rows), ERASED)
        released = FixedSplit.released(self._previous, self._name, split) if recorded else None
        is_changed = bool(recorded) and inputs_changed(rows, self.record, self._previous.manifest, split)
        if (pin := next(iter(source.source.sha256), file.sha256)) != file.sha256:
            self.new_pins[pin] = file.sha256
            self.notes.append(f"the `sha256` of {file.file} in the recipe is now that of the file")
            if not recorded and not self._renew:
                self.objections.append(f"{file.file} is frozen, but it is not the file that its `sha256` names.")
        if released and not is_changed and (self._previous.manifest.configs[self._name].frozen or not self._renew):
            self._keep(split, released)
            return
        if released:
            released = self._correct(split, released, self._erased.among(released.rows), ERASED)
            recorded = released.sha256
        if recorded and recorded != given.sha256:
            self._erratum(split, "edited", recorded, given, released)
            if not self._renew:
                self.objections.append(describe_edit(file.file, f"{self._name} {split}", released, given))
        elif recorded:
            record = self._previous.manifest.configs[self._name].splits[split]
            given = replace(given, record=released.record if released else record, log=released.log if released else [])
        rows.fixed[split] = given

    def _correct(self, split: str, kept: FixedSplit, unwanted: Array, reason: str) -> FixedSplit:
        rest = kept.without(unwanted, reason)
        if unwanted.any():
            self._erratum(split, "erased" if reason == ERASED else "excluded", str(kept.sha256), rest, kept)
        return rest

    def _erratum(
        self,
        split: str,
        reason: Literal["edited", "erased", "excluded"],
        before: str,
        new: FixedSplit,
        old: FixedSplit | None = None,
    ) -> None:
        erratum = Erratum(config=self._name, split=split, reason=reason, before=before, after=new.sha256)
        if old:
            lines = difference(lines_of(old.content), lines_of(new.content))
            erratum.edited, erratum.removed, erratum.added = list(lines.edited), lines.removed, lines.added
        self.errata.append(erratum)

    def check_reproduced(self) -> None:
        """Call once the splits have been made."""
        for split, checksum in self.lost.items():
            if digest_of(self._rows.content(split)) != checksum:
                missing = [path for path in self._previous.splits(self._name).values() if not self._previous.has(path)]
                self.objections.append(
                    f"{self._name}: its benchmark cannot be kept without {' and '.join(missing)}, and the inputs no "
                    "longer give the same rows. Put back what is missing, from Git or the Hub."
                )
                return
