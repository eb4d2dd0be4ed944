"""Build, check and publish decontaminated machine translation data.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mi_kh_tulu.building.build import build as build
    from mi_kh_tulu.building.card import card as card
    from mi_kh_tulu.building.init import init as init
    from mi_kh_tulu.checking.input import Input as Input
    from mi_kh_tulu.checking.leak_index import LeakIndex as LeakIndex
    from mi_kh_tulu.checking.leak_index import check as check
    from mi_kh_tulu.checking.leak_index import clean as clean
    from mi_kh_tulu.errors import InputError as InputError
    from mi_kh_tulu.leaks.policy import Policy as Policy
    from mi_kh_tulu.publishing.push import push as push
    from mi_kh_tulu.report.page import write_report as write_report
    from mi_kh_tulu.scoring.score import score as score
    from mi_kh_tulu.verifying.verify import verify as verify

_MODULES = {
    "InputError": "errors",
    "Input": "checking.input",
    "LeakIndex": "checking.leak_index",
    "check": "checking.leak_index",
    "clean": "checking.leak_index",
    "score": "scoring.score",
    "Policy": "leaks.policy",
    "push": "publishing.push",
    "build": "building.build",
    "init": "building.init",
    "card": "building.card",
    "verify": "verifying.verify",
    "write_report": "report.page",
}

if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
