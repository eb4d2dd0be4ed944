"""What the manifest says of a config's sources, and the terms that the config takes from them."""

from collections.abc import Sequence

from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.recipe import AddedRows, Config, Licensed, Source
from mi_kh_tulu.release import FormerSource, Grant, SourceRecord, Terms, combine
from mi_kh_tulu.remote import public_name


def _grant(name: str, licensed: Licensed, redistribute: bool | None) -> Grant:
    return Grant(name, licensed.license, licensed.license_name, licensed.license_link, redistribute)


def _source_grant(source: Source, config: Config) -> Grant:
    """A source that names no licence takes the config's, with its name and link."""
    licensed = source if source.license or source.license_name else config
    return _grant(source.name or public_name(source.path[0]), licensed, source.redistribute)


def terms_of(name: str, config: Config, former_sources: Sequence[FormerSource] = ()) -> Terms:
    grants = [_source_grant(source, config) for _, source in config.inputs() if not isinstance(source, AddedRows)]
    if config.license or config.license_name:
        grants.append(_grant(name, config, None))
    grants += [Grant(source.name, source.license) for source in former_sources if source.license]
    return combine(grants, redistribute=config.redistribute)


def source_records(rows: ConfigRows) -> list[SourceRecord]:
    """Counts the rows that are kept at this point."""
    return [
        SourceRecord(
            name=read.name,
            license=_source_grant(read.source, rows.config).label,
            credit=read.source.credit,
            rows=len(read.rows),
            kept=int(rows.kept[start : start + len(read.rows)].sum()),
            inputs=read.inputs,
        )
        for (_, read), start in zip(rows.sources, rows.source_offsets, strict=False)
    ]
