"""What the card of the published release states."""

from typing import NamedTuple

REPO = "randomDude26/mi_kh_tulu_dataset"


class Published(NamedTuple):
    sizes: tuple[int, int, int]
    """Rows in train, validation and test."""
    license: str = "cc-by-4.0"
    credit: str = f"The authors of {REPO}, by native-speaker translation"


# The card gives no size and no licence for the monolingual sets.
PUBLISHED = {
    "en-mizo": Published((49_496, 464, 800)),
    "en-khasi": Published((22_358, 482, 800)),
    "en-tulu": Published((16_218, 488, 800)),
    "hi-gondi": Published(
        (15_500, 389, 737), "cc-by-nc-4.0", "CGNet Swara, https://cgnetswara.org/hindi-gondi-corpus.html"
    ),
}
