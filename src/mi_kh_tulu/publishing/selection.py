"""Which of a release's files may be uploaded, and which of the Hub's are deleted."""

from collections.abc import Collection

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import INFOS, ORIGINAL_README, HubFolder, Manifest, owner_of


def owners(manifest: Manifest) -> dict[str, str | None]:
    """The config of each data file and log. It is None for an adopted log whose name tells none."""
    adopted = {
        path: record.config or owner_of(path, manifest.configs)
        for path, record in manifest.earlier_logs.items()
        if path != ORIGINAL_README
    }
    return adopted | {path: name for name in manifest.configs for path in manifest.files_of(name)}


class Selection:
    def __init__(self, manifest: Manifest, hub: HubFolder | None, *, restore_deleted: bool) -> None:
        self.withheld = {name: c.terms.withheld for name, c in manifest.configs.items() if c.terms.withheld}
        self._owners = owners(manifest)
        self.left_out: dict[str, str] = {}
        """Files that are neither uploaded nor deleted, each with the reason."""
        for path, owner in self._owners.items():
            is_deleted = hub and not hub.has(path) and manifest.taken_in.get(path, "") is None
            if self.withheld and owner is None:
                self.left_out[path] = "its name does not tell whether it holds text of a withheld config"
            elif is_deleted and not restore_deleted:
                self.left_out[path] = "it was deleted on the Hub"
        hidden = {path for path, owner in self._owners.items() if owner in self.withheld}
        self.manifest = _without(manifest, hidden | self.left_out.keys())
        if not self.manifest.configs:
            reasons = "; ".join(f"{name}, because {why}" for name, why in (self.withheld | self.left_out).items())
            raise InputError(f"nothing to push: no config may be redistributed ({reasons})")
        self.manifest.taken_in = {path: sha for path, sha in manifest.taken_in.items() if path not in hidden}
        self.paths = [path for path in (*self.manifest.outputs, *self.manifest.earlier_logs) if path != INFOS]

    def deletions(self, hub: HubFolder) -> dict[str, str]:
        """Only what the last push listed, and a root loading script. Each comes with the reason."""
        scripts = (f"{hub.repo.split('/')[1]}.py", "mi_kh_tulu_dataset.py")
        reasons = dict.fromkeys(scripts, "`datasets` refuses a repo that has a loading script")
        for path, pushed_owner in owners(hub.recorded).items() if hub.recorded else ():
            owner = self._owners.get(path) or pushed_owner
            if path in self.paths or path in self.left_out:
                continue
            if owner in self.withheld:
                reasons[path] = f"it belongs to {owner}, which is withheld"
            elif owner and owner not in self.manifest.configs:
                reasons[path] = f"it belongs to {owner}, which the release no longer has"
            else:
                reasons[path] = "the last push listed it, and the release no longer has it"
        return {path: reason for path, reason in reasons.items() if hub.has(path)}

    def still_exposed(self, hub: HubFolder) -> list[str]:
        """Files of withheld configs that are on the Hub, but not by our doing."""
        deleted = self.deletions(hub)
        return [p for p, owner in self._owners.items() if owner in self.withheld and hub.has(p) and p not in deleted]


def _without(manifest: Manifest, paths: Collection[str]) -> Manifest:
    """A config whose data files all go leaves no trace."""
    public = manifest.model_copy(deep=True)
    public.outputs = {path: record for path, record in public.outputs.items() if path not in paths}
    public.earlier_logs = {path: record for path, record in public.earlier_logs.items() if path not in paths}
    public.edits = {path: edit for path, edit in public.edits.items() if path not in paths}
    names = [n for n, c in public.configs.items() if any(split.path in public.outputs for split in c.splits.values())]
    if len(names) == len(public.configs):
        return public
    public.configs = {name: public.configs[name] for name in names}
    public.errata = [erratum for erratum in public.errata if erratum.config in names]
    for outside in public.outside_train:
        outside.still_leaking = {name: rows for name, rows in outside.still_leaking.items() if name in names}
    gone = manifest.configs.keys() - names
    for version in public.versions:
        version.before_last_change = None
        version.changes = version.changes and {n: rows for n, rows in version.changes.items() if n not in gone}
        if version.version == public.version:
            data = [split.path for config in public.configs.values() for split in config.splits.values()]
            version.rows = sum(public.outputs[path].rows or 0 for path in data if path in public.outputs)
    return public
