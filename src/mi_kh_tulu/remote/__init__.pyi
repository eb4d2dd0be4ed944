from .download import Fetcher as Fetcher
from .download import is_remote as is_remote
from .download import public_name as public_name
from .hub import HUB_SCHEME as HUB_SCHEME
from .hub import REPO_ID as REPO_ID
from .hub import HubAddress as HubAddress
from .hub import hub_errors as hub_errors
