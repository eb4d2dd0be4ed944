import re

from helpers import ROOT, snapshot

from mi_kh_tulu.release import REPO


def test_the_examples_run_against_the_hub(hub, sample):
    hub.add(snapshot(sample), REPO)
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/loading.md").read_text("utf-8"), re.S | re.M)
    assert len(examples) == 7
    exec("\n".join(examples), {})
