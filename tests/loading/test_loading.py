import os
import re
import shutil
from pathlib import Path

import datasets
import pytest
from helpers import ROOT, pairs, process, recipe, small_recipe, tsv, write
from loading import assert_loads_three_ways, rows_of

import mi_kh_tulu_dataset
from mi_kh_tulu import InputError, build, card, verify
from mi_kh_tulu_dataset import MiKhTuluDataset, load

AWKWARD = ["None", "nan", "NA", "null", "007", "1e5", "True", '"Open', 'close"', '"Whole"', "#note", "a\\tb", "=1+1"]


def test_the_sample_loads_three_ways(sample):
    assert_loads_three_ways(sample)
    assert "model-written" in load("en-tulu", sample)["train"].info.description
    assert "model-written" in datasets.load_dataset(str(sample), "mono-hindi")["train"].info.description


def test_awkward_cells_load_as_the_same_strings():
    numbers = [(f"00{n}", f"{n}e6") for n in range(1, 4)]
    rows = list(zip(AWKWARD, AWKWARD[1:] + AWKWARD[:1], strict=True))
    configs = {
        "en-other": {"languages": ["en", "xx"], "train": numbers, "test": rows, "trust_columns": True},
        "mono-mizo": {"languages": ["lus"], "train": [(cell,) for cell in AWKWARD]},
    }
    build(recipe(configs, top={"policy": "published"}))
    assert (tsv("out/en-other/train.tsv"), tsv("out/en-other/test.tsv")) == (numbers, rows)
    assert_loads_three_ways(Path("out"))


def test_an_edit_is_never_answered_from_the_cache():
    out = build(small_recipe()).out.absolute()
    builder = MiKhTuluDataset(config_name="en-tulu", base_path=out)
    builder.download_and_prepare()
    rows = rows_of(datasets.load_dataset(str(out), "en-tulu")["train"])
    assert rows_of(builder.as_dataset()["train"]) == rows
    rows[0] = rows[0][0].swapcase(), rows[0][1]
    write(out / "TULU/ENG-TULU/train.tsv", rows)
    assert rows_of(builder.as_dataset()["train"]) == rows_of(load("en-tulu", out)["train"]) == rows
    card(out)
    assert rows_of(datasets.load_dataset(str(out), "en-tulu")["train"]) == rows


def test_the_builder_is_a_real_one_that_defaults_to_the_hub_and_never_to_the_sample(hub, sample):
    assert issubclass(MiKhTuluDataset, datasets.GeneratorBasedBuilder)
    assert len(MiKhTuluDataset.BUILDER_CONFIGS) == 8
    os.chdir(sample)
    with pytest.raises(InputError, match="no dataset randomDude26/mi_kh_tulu_dataset"):
        load("en-tulu")
    hub.add({"TULU/ENG-TULU/test.tsv": b'"a\tNA\n'}, mi_kh_tulu_dataset.REPO)
    assert rows_of(load("en-tulu")["test"]) == [('"a', "NA")]
    with pytest.raises(InputError, match="did you mean 'en-tulu'"):
        load("en-tullu", sample)


def test_the_builder_refuses_a_malformed_row():
    write("out/TULU/ENG-TULU/train.tsv", [*pairs(2), ("a", "b", "c")])
    with pytest.raises(datasets.exceptions.DatasetGenerationError) as raised:
        load("en-tulu", "out")
    assert "line 3" in str(raised.value.__cause__)


def datasets_cli(*arguments):
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    return process(
        "test",
        *arguments,
        "--all_configs",
        "--cache_dir",
        "cache",
        module="datasets.commands.datasets_cli",
        env=offline,
    )


def test_datasets_cli_passes_on_a_release_and_computes_the_same_metadata(sample):
    assert "Test successful" in datasets_cli(sample, "--save_info").out
    assert verify(sample).problems == []


def test_the_cards_commands_work_in_a_clone_named_like_the_script(sample):
    clone = sample.rename(Path("mi_kh_tulu_dataset").absolute())
    shutil.copy(ROOT / "mi_kh_tulu_dataset.py", clone)
    assert "Test successful" in datasets_cli(f"{clone}/.").out
    os.chdir(clone)
    with pytest.raises(RuntimeError, match="scripts are no longer supported"):
        datasets.load_dataset(str(clone), "en-mizo")
    names = {}
    exec(re.search(r"```python\n(.*?)```", Path("README.md").read_text("utf-8"), re.DOTALL)[1], names)
    assert rows_of(names["dataset"]["test"]) == tsv("MIZO/ENG-MIZO/benchmark.tsv")
