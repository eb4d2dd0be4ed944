"""Hand a build's doubtful rows to the translators."""

from pathlib import Path

from mi_kh_tulu.building.result import BuildResult
from mi_kh_tulu.files import PathLike, refuse_overwriting, whole_file
from mi_kh_tulu.quality import check_review_name, write_workbook


def write_review(result: BuildResult, path: PathLike) -> None:
    """Write the doubtful rows as an Excel workbook, with their places and the reasons in plain words."""
    check_review_name(path)
    refuse_overwriting(result.files, [path])
    with whole_file(Path(path)) as file:
        write_workbook(result.doubts, file)
