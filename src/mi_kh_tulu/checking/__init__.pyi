from .corpora import is_release as is_release
from .input import Input as Input
from .leak_index import LeakIndex as LeakIndex
from .leak_index import check as check
from .leak_index import clean as clean
from .results import CheckResult as CheckResult
