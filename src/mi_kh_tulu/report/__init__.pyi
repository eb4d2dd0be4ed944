from .listing import MOST_LISTED_ROWS as MOST_LISTED_ROWS
from .model import Commands as Commands
from .page import write_report as write_report
