"""Write the report that a command was asked for."""

from argparse import Namespace
from typing import Any

import mi_kh_tulu


def save_report(result: Any, arguments: Namespace) -> None:
    if arguments.report:
        mi_kh_tulu.write_report(result, arguments.report)
