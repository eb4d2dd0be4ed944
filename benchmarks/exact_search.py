"""The plainest fast check of documents: an Aho-Corasick search for verbatim copies, on one core.

Usage: exact_search.py TRAIN.jsonl TEST.txt. Prints how many test sentences occur in a `text` field.
"""

import json
import sys
from pathlib import Path

from ahocorasick_rs import AhoCorasick, Implementation


def main(train, test):
    sentences = sorted(set(Path(test).read_text("utf-8").splitlines()) - {""})
    automaton, found = AhoCorasick(sentences, implementation=Implementation.DFA), set()
    with Path(train).open("rb") as file:
        for line in file:
            found.update(match[0] for match in automaton.find_matches_as_indexes(json.loads(line)["text"], True))
    print(len(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
