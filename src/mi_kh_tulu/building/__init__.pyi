from .build import BuildResult as BuildResult
from .build import build as build
from .card import card as card
from .init import init as init
from .install import check_stays_inside as check_stays_inside
from .install import complete as complete
