"""Build, check and publish decontaminated machine translation data.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mi_kh_tulu.errors import InputError as InputError
    from mi_kh_tulu.jobs.input import Input as Input
    from mi_kh_tulu.jobs.leak_index import LeakIndex as LeakIndex
    from mi_kh_tulu.jobs.leak_index import check as check
    from mi_kh_tulu.jobs.leak_index import clean as clean
    from mi_kh_tulu.jobs.score import score as score
    from mi_kh_tulu.leaks.policy import Policy as Policy
    from mi_kh_tulu.publish.push import push as push
    from mi_kh_tulu.release.build import build as build
    from mi_kh_tulu.release.init import init as init
    from mi_kh_tulu.release.refresh import card as card
    from mi_kh_tulu.release.verify import verify as verify
    from mi_kh_tulu.report.page import write_report as write_report

_MODULES = {
    "InputError": "errors",
    "Input": "jobs.input",
    "LeakIndex": "jobs.leak_index",
    "check": "jobs.leak_index",
    "clean": "jobs.leak_index",
    "score": "jobs.score",
    "Policy": "leaks.policy",
    "push": "publish.push",
    "build": "release.build",
    "init": "release.init",
    "card": "release.refresh",
    "verify": "release.verify",
    "write_report": "report.page",
}

if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
