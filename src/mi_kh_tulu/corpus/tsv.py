"""The TSV that we write: UTF-8 without BOM, LF, no header, no quoting, no blank line."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import arrow_strings, string_parts, take
from mi_kh_tulu.corpus.options import ReadOptions

VERBATIM = ReadOptions(format="tsv", header=False, quoting=False)


def tsv_bytes(columns: Sequence[pa.Array]) -> bytes:
    """Lines from columns of cleaned text, which holds no tab or line break."""
    count, separators = len(columns[0]), arrow_strings(b"\t\n", np.arange(3))
    order = np.full((count, 2 * len(columns)), count * len(columns))
    order[:, ::2] = np.arange(count)[:, None] + count * np.arange(len(columns))
    order[:, -1] += 1
    data, offsets = string_parts(take(pa.concat_arrays([*columns, separators]), order.ravel()))
    return data[offsets[0] : offsets[-1]].tobytes()
