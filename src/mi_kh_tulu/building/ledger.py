from mi_kh_tulu.building.config_rows import ConfigRows as Pool  # noqa: F401
