"""AllenAI's decon with its default settings. It needs Python 3.12 and `pip install decontaminate`.

Usage: decon_search.py TRAIN.jsonl TEST.txt. Prints, last, how many test sentences it reports.
"""

import json
import sys
import tempfile
from pathlib import Path

import decon


def main(train, test):
    with tempfile.TemporaryDirectory() as folder:
        training, evals, reports = folders = [Path(folder, name) for name in ("training", "evals", "reports")]
        for path in folders:
            path.mkdir()
        (training / "train.jsonl").symlink_to(Path(train).absolute())
        with (evals / "test.jsonl").open("w") as file:
            for index, line in enumerate(Path(test).read_text("utf-8").splitlines()):
                question = {"question": line, "eval_key": "test", "split": "test", "eval_instance_index": index}
                print(json.dumps(question | {"doc_id": index + 1, "fingerprint": str(index)}), file=file)
        decon.detect(decon.Config(str(training), str(evals), str(reports)))
        lines = (line for path in reports.rglob("*.jsonl") for line in path.read_text("utf-8").splitlines())
        print(len({json.loads(line)["eval_instance_index"] for line in lines}))


if __name__ == "__main__":
    main(*sys.argv[1:])
