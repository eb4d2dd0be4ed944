"""One corpus with the options for reading it."""

from dataclasses import dataclass
from typing import Any

from mi_kh_tulu.corpus import ReadOptions


@dataclass(frozen=True)
class Input(ReadOptions):
    """Wrap a corpus in this to say how it is read: `Input("corpus.csv", columns=["English", "Mizo"])`."""

    data: Any
    """A path, `"a.en,a.tcy"`, `"-"`, an address, a release, a list, a pandas frame or a `datasets.Dataset`."""
    config: str | None = None
    """For a release."""
    split: str | None = None
    """For a release. By default, train as training data, and validation and test as a test set."""
    swap: bool = False
    """Read the second column as the source."""
