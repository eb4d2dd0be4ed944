"""How alike a sentence-embedding model finds the two sides, beside the same figure for shuffled pairs."""

import random
from dataclasses import dataclass

import numpy as np

from mi_kh_tulu.errors import InputError, import_extra
from mi_kh_tulu.rows import Rows

SAMPLE_PAIRS = 1000


@dataclass(frozen=True)
class Similarity:
    """Cosine similarities. If the two means are close, the model does not know the language and says nothing."""

    model: str
    pairs: int
    mean: float
    deviation: float
    shuffled_mean: float
    shuffled_deviation: float


def measure_similarity(rows: Rows, model: str, seed: int) -> Similarity:
    library = import_extra("sentence_transformers", "embeddings")
    sample = rows.take(np.array(random.Random(seed).sample(range(len(rows)), min(len(rows), SAMPLE_PAIRS))))
    try:
        encoder = library.SentenceTransformer(model)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the embedding model {model!r}: {error}") from error
    source, target = (encoder.encode(column.to_pylist(), normalize_embeddings=True) for column in sample.columns)
    # The sample is in random order, so a shift by one shuffles it and leaves no pair together.
    aligned, shuffled = (np.sum(source * np.roll(target, shift, axis=0), axis=1) for shift in (0, 1))
    figures = aligned.mean(), aligned.std(), shuffled.mean(), shuffled.std()
    return Similarity(model, len(sample), *map(float, figures))
