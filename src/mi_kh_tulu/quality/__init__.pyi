from . import filters as filters
from .embeddings import Similarity as Similarity
from .embeddings import measure_similarity as measure_similarity
from .slips import find_slips as find_slips
