"""What the report says about each kind of result. No other part of the report reads a result."""

from mi_kh_tulu.building import BuildResult
from mi_kh_tulu.checking import CheckResult, CleanResult
from mi_kh_tulu.report.content.corpora import of_check, of_clean
from mi_kh_tulu.report.content.releases import of_build, of_verify
from mi_kh_tulu.report.model import Commands, Content
from mi_kh_tulu.verifying import VerifyResult

Result = CheckResult | CleanResult | VerifyResult | BuildResult


def content_of(result: Result, commands: Commands) -> Content:
    if isinstance(result, CheckResult):
        return of_check(result, commands)
    if isinstance(result, CleanResult):
        return of_clean(result, commands)
    if isinstance(result, VerifyResult):
        return of_verify(result, commands)
    return of_build(result, commands)
