"""Why a build drops a row, other than by a leak criterion or a filter."""

from mi_kh_tulu.quality import FILTERS

ABOVE_DATA, SKIPPED_LINE, EXCLUDED, ERASED = "above_data", "skipped_line", "excluded", "erased"
OUTSIDE_TEST_LEAK, OUTSIDE_TRAIN_LEAK = "outside_test_leak", "outside_train_leak"

REASONS = {
    ABOVE_DATA: "A title or header above the data of a source.",
    SKIPPED_LINE: "The recipe's `skip_lines` names this line.",
    EXCLUDED: "The recipe's `exclude_rows` names this row, or it was removed from the release by hand.",
    ERASED: "The row was erased on request.",
    "empty": "A side of the row has no text.",
    OUTSIDE_TEST_LEAK: "This training row leaks a row of one of the recipe's `outside_tests`.",
    OUTSIDE_TRAIN_LEAK: "This evaluation row leaks from one of the recipe's `outside_train` corpora.",
    "hand_edit": "The row was deleted from the released file by hand.",
    "intra_dup": "An earlier row of the same evaluation split has the same source.",
    "surplus": "The row is clean, but the test split already has its `test_size`.",
    "cross_leak": "This training row leaks an evaluation row of another config.",
}

LOGGED_WITHOUT_TEXT = frozenset(
    {ABOVE_DATA, SKIPPED_LINE, EXCLUDED, ERASED, OUTSIDE_TEST_LEAK, OUTSIDE_TRAIN_LEAK}
    | {kind.name for kind in FILTERS if kind.is_private}
)
