from .metrics import Metric as Metric
from .results import ScoreResult as ScoreResult
from .score import score as score
from .tables import TABLE_FORMATS as TABLE_FORMATS
from .tables import footnotes as footnotes
