"""Each criterion in the plainest way, by its name: every evaluation row against every reference row."""

from plain_forms import fold, folded, key, kind, undo
from rapidfuzz.distance import LCSseq


def grams(text, length):
    tokens = key(text).split()
    return {" ".join(tokens[i : i + length]) for i in range(len(tokens) - length + 1)}


def at_least(numerator, denominator, threshold):
    reached = denominator and numerator * 10_000 >= denominator * round(threshold * 10_000)
    return numerator / denominator if reached else None


def near(a, b, policy):
    return at_least(2 * LCSseq.similarity(a, b), len(a) + len(b), policy.near)


def jaccard(a, b, policy):
    return at_least(len(set(a) & set(b)), len(set(a) | set(b)), policy.jaccard)


def places(needle, text, units):
    """Where the folded needle runs from the start of one of the text's units to the end of one."""
    sought, ends = folded(needle), {end for _, end in units}
    return [
        start for start, _ in units if sought and folded(text).startswith(sought, start) and start + len(sought) in ends
    ]


def sentences(text):
    return [(words[0][0], words[-1][1]) for words in fold(text).sentences]


def exact(a, b, policy):
    return key(a) == key(b) != ""


def equal_when_folded(a, b, policy):
    return folded(a) == folded(b) != ""


def contained(a, b, policy):
    return len(fold(a).words) >= 6 and bool(places(a, b, fold(b).words))


def sentence(a, b, policy):
    return len(fold(a).words) >= 2 and len(folded(a)) >= 8 and bool(places(a, b, sentences(b)))


def near_text(a, b, policy):
    return near(key(a), key(b), policy)


def jaccard_text(a, b, policy):
    return jaccard(key(a).split(), key(b).split(), policy)


def near_sentence(a, b, policy):
    scores = (near(folded(a), folded(b)[start:end], policy) or 0 for start, end in sentences(b))
    return len(folded(a)) >= 16 and max(scores, default=0)


def jaccard_sentence(a, b, policy):
    scores = (jaccard(fold(a).spelled(), fold(b).spelled(words), policy) or 0 for words in fold(b).sentences)
    return len(fold(a).words) >= 6 and not {"u", "m"} & set(map(kind, folded(a))) and max(scores, default=0)


def holds(words, *runs):
    text = f" {' '.join(words)} "
    return any(f" {' '.join(run)} " in text for run in runs)


def passage(a, b, policy):
    ours, theirs, length = fold(a).spelled(), fold(b).spelled(), policy.ngram_length
    shared = [start for start in range(len(ours) - length + 1) if holds(theirs, ours[start : start + length])]
    covered = {start + step for start in shared for step in range(length)}
    return len(covered) >= 8 and at_least(len(covered), len(ours), policy.ngram)


def part(a, b, policy):
    ours, theirs = fold(a).spelled(), fold(b).spelled()
    if len(theirs) < 5 or not holds(ours, theirs):
        return None
    share = min(max(len(theirs) / len(ours), len(folded(b)) / len(folded(a))), 1)
    return share >= 0.5 and share


def edited(a, b, policy):
    ours, theirs = fold(a).spelled(), fold(b).spelled()
    edits = (
        []
        if len(ours) < 8
        else [
            ours[:at] + added + ours[at + removed :]
            for at in range(len(ours))
            for removed in (0, 1)
            for added in [[], *([word] for word in set(theirs))]
        ]
    )
    return len(ours) >= 8 and holds(theirs, *edits) and (len(ours) - 1) / len(ours)


def exact_places(needle, text):
    return [0] if exact(needle, text, None) else []


def sentence_places(needle, text):
    return places(needle, text, sentences(text))


# Source name, target name and rule. A rule for both sides at once gives the places where one side lies.
RULES = [
    ("exact_pair_leak", None, exact_places),
    ("exact_src_leak", "tgt_leak_train", exact),
    ("folded_src_leak", "folded_tgt_leak", equal_when_folded),
    ("contained_src_leak", "contained_tgt_leak", contained),
    ("sentence_src_leak", "sentence_tgt_leak", sentence),
    ("sentence_pair_leak", None, sentence_places),
    ("near_src_leak", "near_tgt_leak", near_text),
    ("jaccard_leak", "jaccard_tgt_leak", jaccard_text),
    ("near_sentence_src_leak", "near_sentence_tgt_leak", near_sentence),
    ("jaccard_sentence_src_leak", "jaccard_sentence_tgt_leak", jaccard_sentence),
    ("passage_src_leak", "passage_tgt_leak", passage),
    ("part_src_leak", "part_tgt_leak", part),
    ("edited_src_leak", "edited_tgt_leak", edited),
]
RULE_OF = {
    name: (rule, side if names[1] else None) for *names, rule in RULES for side, name in enumerate(names) if name
}
PUBLISHED = ["exact_pair_leak", "exact_src_leak", "tgt_leak_train", "near_src_leak", "ngram_leak", "jaccard_leak"]


def names(policy):
    return list(RULE_OF) if policy.name == "strict" else PUBLISHED


def compared(row, other, side, policy):
    """Each reading of one side, with each reading of the reference row that it meets and a number for that."""
    if side >= len(row):
        return []
    if policy.name == "published":
        return [(row[side], other[side], side)]
    theirs = [reading for text in other for reading in dict.fromkeys([text, undo(text)])]
    return [(ours, text, number) for ours in (row[side], undo(row[side])) for number, text in enumerate(theirs)]


def score(name, policy, row, other):
    """The score of `row` against one reference row, or 0."""
    rule, side = RULE_OF[name]
    if side is not None:
        return float(max((rule(a, b, policy) or 0 for a, b, _ in compared(row, other, side, policy)), default=0))
    sources, targets = (
        {(form_of(a), number, start) for a, b, number in compared(row, other, side, policy) for start in rule(a, b)}
        for side in (0, 1)
        for form_of in [key if rule is exact_places else folded]
    )
    return float(any(source != target for source in sources for target in targets))


def leak(row, reference, policy):
    """(criterion, score, position of the match), or None."""
    for name in names(policy):
        if name == "ngram_leak":
            own = grams(row[0], policy.ngram_length)
            shared = [own & grams(other[0], policy.ngram_length) for other in reference]
            if share := at_least(len(set().union(*shared)), len(own), policy.ngram):
                return name, share, shared.index(max(shared, key=len))
        elif any(scores := [score(name, policy, row, other) for other in reference]):
            return name, max(scores), scores.index(max(scores))
    return None


def purge(evaluation, reference, policy):
    """For each reference row that cleaning drops, by position, the first rule that holds."""
    dropped = {}
    for name in (name for name in names(policy) if name != "ngram_leak"):
        for position, other in enumerate(reference):
            if any(score(name, policy, row, other) for row in evaluation):
                dropped.setdefault(position, RULE_OF[name][0])
    for row in evaluation if policy.name == "published" else ():
        held = [grams(other[0], policy.ngram_length) for other in reference]
        own = sorted(grams(row[0], policy.ngram_length))
        while True:
            holders = [[p for p in range(len(held)) if gram in held[p] and p not in dropped] for gram in own]
            holders = [positions for positions in holders if positions]
            if not at_least(len(holders), len(own), policy.ngram):
                break
            dropped |= dict.fromkeys(min(holders, key=len), grams)
    return dropped
