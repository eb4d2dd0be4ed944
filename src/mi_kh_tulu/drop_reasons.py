"""Why a build drops a row, other than by a filter or a leak criterion. The card and the report quote these."""

ABOVE_DATA, SKIPPED_LINE, EXCLUDED, ERASED = "above_data", "skipped_line", "excluded", "erased"
OUTSIDE_TEST_LEAK, OUTSIDE_TRAIN_LEAK = "outside_test_leak", "outside_train_leak"
EMPTY, INTRA_DUP, CROSS_LEAK, SURPLUS = "empty", "intra_dup", "cross_leak", "surplus"

BEFORE_FILTERS = {
    ABOVE_DATA: "It is a title or header above the data.",
    SKIPPED_LINE: "The recipe skips its line.",
    EXCLUDED: "The maintainer left it out.",
    ERASED: "Its text was erased on request.",
    EMPTY: "A side has no text.",
}
AFTER_CRITERIA = {
    INTRA_DUP: "It repeats the source of an earlier row of its split.",
    CROSS_LEAK: "An evaluation row of another config would leak from it.",
    OUTSIDE_TEST_LEAK: "A row of an outside benchmark would leak from it.",
    OUTSIDE_TRAIN_LEAK: "It leaks from an outside training corpus.",
    SURPLUS: "It is clean, but beyond the size of its split.",
    "hand_edit": "It was deleted from the released file by hand.",
}
REASONS = BEFORE_FILTERS | AFTER_CRITERIA
WITHOUT_TEXT = {ABOVE_DATA, SKIPPED_LINE, EXCLUDED, ERASED, OUTSIDE_TEST_LEAK, OUTSIDE_TRAIN_LEAK}
