import os
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import openpyxl
import pytest
from helpers import ROOT, card_table, log, pairs, recipe, small_recipe, snapshot, tsv, write
from loading import rows_of

from mi_kh_tulu import InputError, build, card, init, push, verify
from mi_kh_tulu.building.sample import sample_files
from mi_kh_tulu.cards import SAMPLE_NOTICE, with_manual
from mi_kh_tulu.release import LocalFolder

ROWS, MORE = pairs(300), pairs(2000, seed=1)
HAND_WRITTEN = "---\npretty_name: Mine # stays\n---\n# Low-resource MT\n\n| total removed | 112 |\n"
FILES = {
    "TULU/ENG-TULU/train.tsv": [('"Whole quotation"', '"ಅ"'), (ROWS[299][0], ROWS[100][1] + " ಅ"), *ROWS[:50]],
    "TULU/ENG-TULU/val.tsv": ROWS[90:100],
    "TULU/ENG-TULU/test.tsv": ROWS[100:120],
    "GONDI/HIN-GON/train.tsv": [("पानी", "येर")],
    "GONDI/HIN-GON/test.tsv": [("आग", "किस")],
    "MIZO/ENG-MIZO/train.tsv": [(ROWS[101][0], "mizo"), ("Other words", "thu")],
    "MIZO/ENG-MIZO/benchmark.tsv": [("Good night", "Muan takin mu rawh")],
    "Monolingual/Mizo_mono_cpt_train.tsv": ["Muan takin mu rawh", "Ni a chhuak", "Zan a thim"],
    "Monolingual/Mizo_mono_perplexity_val.tsv": ["Thli a thaw", "ni a chhuak"],
    "decontamination/en-tulu_removed.csv": "some,unknown\nformat,here\n",
    "README.md": HAND_WRITTEN,
}


@pytest.fixture
def published():
    """The maintainer's starting point: clean under `published`, with four leaks that only `strict` sees."""
    for path, content in FILES.items():
        write(f"published/{path}", content)
    return Path("published").absolute()


def test_card_finds_the_configs_keeps_every_line_and_invents_nothing(published):
    before = snapshot(published)
    assert card(published).configs == ["en-mizo", "en-tulu", "hi-gondi", "mono-mizo"]
    after = snapshot(published)
    assert {path for path in after if after[path] != before.get(path)} == {"README.md", "dataset_infos.json"}
    readme = after["README.md"].decode()
    assert set(HAND_WRITTEN.splitlines()) < set(readme.splitlines())
    assert "makes no claim about leaks" in readme
    assert "removals" not in readme
    assert rows_of(datasets.load_dataset(str(published), "en-tulu")["train"]) == FILES["TULU/ENG-TULU/train.tsv"]
    assert verify(published, policy="published").ok


def test_verify_needs_no_manifest_here_or_on_the_hub(cli, published, hub):
    hub.add(snapshot(published))
    for release in (published, f"hf://datasets/{hub.repo_id}"):
        assert cli("verify", release, "--policy", "published").status == 0
        run = cli("verify", release, "--json")
        leaks = [
            (c["config"], leak["criterion"], leak["matched_file"])
            for c in run.json["comparisons"]
            for leak in c["leaks"]
        ]
        assert (run.status, sorted(leaks)) == (
            1,
            [
                ("en-mizo", "cross_leak", "Monolingual/Mizo_mono_cpt_train.tsv"),
                ("en-tulu", "contained_tgt_leak", "TULU/ENG-TULU/train.tsv"),
                ("en-tulu", "cross_leak", "MIZO/ENG-MIZO/train.tsv"),
                ("mono-mizo", "exact_src_leak", "Monolingual/Mizo_mono_cpt_train.tsv"),
            ],
        )


def test_the_maintainers_whole_path(cli, published, hub):
    original = snapshot(published)
    hub.add(original | {"mi_kh_tulu_dataset.py": b"# an old loading script"})
    run = cli("init", "mine", "--from", hub.repo_id)
    sizes = [" ".join(line.split()) for line in run.out.splitlines()]
    assert "en-tulu 52 10 20 differs: train 16,218, validation 488, test 800" in sizes
    assert "mono-mizo 3 2 - -" in sizes
    assert "Under `strict`" in run.out
    assert all(snapshot("mine")[path] == content for path, content in original.items() if path != "README.md")
    os.chdir("mine")
    assert verify(".").verdict == "Verified under the published policy"
    assert card_table("README.md", "Licence and credit")["hi-gondi"][0] == "cc-by-nc-4.0"
    assert push(".", hub.repo_id).ok
    assert "mi_kh_tulu_dataset.py" not in hub.repo.files

    write("raw/more.csv", "English,Tulu\n" + "".join(f"{s},{t}\n" for s, t in MORE[:1995] + ROWS[110:115]))
    text = Path("release.toml").read_text()
    write(
        "release.toml",
        text.replace(
            '{ path = "raw/TULU/ENG-TULU/train.tsv"', '"raw/more.csv", { path = "raw/TULU/ENG-TULU/train.tsv"'
        ),
    )
    assert build().sizes["en-tulu"] == {"train": 1995 + 51, "validation": 10, "test": 20}
    assert [entry["line"] for entry in log("decontamination/en-tulu.train.jsonl")] == [1, *range(1997, 2002), 2]
    assert tsv("TULU/ENG-TULU/train.tsv")[1995] == ('"Whole quotation"', '"ಅ"')
    with pytest.raises(InputError, match="mono-mizo has no licence"):
        push(".", hub.repo_id)
    write(
        "release.toml",
        Path("release.toml").read_text().replace("[configs.mono-mizo]", '[configs.mono-mizo]\nlicense = "cc0"'),
    )
    assert push(build().out, hub.repo_id).ok

    assert verify(f"hf://datasets/{hub.repo_id}").verdict == "Verified under the strict policy"
    unchanged = [path for path in original if "train" not in path and path != "README.md"]
    assert all(files[path] == original[path] for files in list(hub.repo.commits.values())[1:] for path in unchanged)
    assert b"| total removed | 112 |" in hub.repo.files["README.md"]


def test_only_the_sizes_that_differ_from_the_published_ones_are_named(cli):
    write("bare/TULU/ENG-TULU/val.tsv", MORE[:488])
    write("bare/TULU/ENG-TULU/test.tsv", MORE[500:1300])
    assert " ".join(cli("init", "a", "--from", "bare").out.splitlines()[1].split()) == "en-tulu - 488 800 the same"
    write("bare/TULU/ENG-TULU/val.tsv", MORE[:487])
    assert cli("init", "b", "--from", "bare").out.splitlines()[1].endswith("800  differs: validation 488")


def test_the_forecast_is_what_the_first_build_drops(cli, published):
    run = cli("init", "mine", "--from", published)
    assert "the first build will drop 4 training row(s)" in run.out
    assert "- en-mizo: 1 (50.0% of train): 1 cross_leak" in run.out
    forecast = init("again", source=published).adoption.forecast
    assert {name: config.splits["train"].removed for name, config in build("mine").manifest.configs.items()} == forecast

    write("again/release.toml", "cross_leak = false\n" + Path("again/release.toml").read_text())
    assert build("again").sizes["en-mizo"]["train"] == 2
    assert verify("again").ok


def test_in_a_clone_the_real_data_replaces_the_sample_and_nothing_else(cli, published, hub):
    """The repository's own data may be the real data already, so the clone gets the sample anew."""
    hub.add(snapshot(published))
    clone = Path("mi_kh_tulu_dataset").absolute()
    shutil.copytree(ROOT / "docs", clone / "docs")
    for name in ("README.md", "mi_kh_tulu_dataset.py", "pyproject.toml", ".gitattributes"):
        shutil.copy(ROOT / name, clone)
    manual = with_manual(None, (clone / "README.md").read_bytes())
    assert b"mi-kh-tulu init" in manual
    write(clone / "README.md", manual)
    init(clone / "src/sample")
    write(clone / "release.toml", (clone / "src/sample/release.toml").read_text().replace('"raw/', '"src/sample/raw/'))
    os.chdir(clone)
    tool = snapshot(".")
    build()

    run = cli("init", ".", "--from", hub.repo_id)
    assert "in place of the sample" in run.out
    after, data = snapshot("."), {path: snapshot(published)[path] for path in FILES if path != "README.md"}
    assert all(after[path] == content for path, content in (tool | data).items() if path[:4] not in ("READ", "rele"))
    generated = {"release.json", "dataset_infos.json", "README.original.md"}
    assert after.keys() == {*tool, *data, *generated, *(f"raw/{path}" for path in data if path.endswith(".tsv"))}
    assert after["README.original.md"] == HAND_WRITTEN.encode()
    assert b"mi-kh-tulu init" in after["README.md"]
    assert SAMPLE_NOTICE.encode() not in after["README.md"] + after["dataset_infos.json"]
    assert cli("init", ".", "--from", hub.repo_id).status == 2

    text = Path("release.toml").read_text()
    write("release.toml", text.replace("[configs.mono-mizo]", '[configs.mono-mizo]\nlicense = "cc0"'))
    for command in (["build"], ["verify", "."], ["push", ".", "--repo", hub.repo_id, "--yes"]):
        assert cli(*command).status == 0
    check = ["test", f"{clone}/.", "--all_configs", "--cache_dir", str(clone.parent / "cache")]
    subprocess.run([sys.executable, "-m", "datasets.commands.datasets_cli", *check], check=True, capture_output=True)
    assert rows_of(datasets.load_dataset(hub.repo_id, "en-tulu")["test"]) == FILES["TULU/ENG-TULU/test.tsv"]
    assert not any(path.startswith(("raw/", "src/", "docs/")) for path in hub.repo.files)
    assert b"mi-kh-tulu init" not in hub.repo.files["README.md"]


def test_the_repositorys_own_sample_can_be_replaced():
    manifest = LocalFolder(ROOT).manifest
    assert sample_files(ROOT) == ({"release.toml", "release.json", *manifest.outputs} if manifest.sample else set())


def test_citations_and_sizes_typed_by_hand(published):
    write(published / "dataset_infos.json", '{"en-tulu": {"citation": "@misc{x}", "homepage": "https://example.org"}}')
    write(
        published / "README.md",
        HAND_WRITTEN + "\n| Config | Test | Why |\n| --- | --- | --- |\n| en-tulu | 20 | Mine |\n",
    )
    build(init("mine", source=published).recipe)
    assert b"@misc{x}" in Path("mine/dataset_infos.json").read_bytes()
    assert verify("mine").ok
    write(
        "mine/README.md",
        Path("mine/README.md").read_text("utf-8") + "\n| Config | Train |\n| --- | --- |\n| en-tulu | 52 |\n",
    )
    (problem,) = verify("mine").problems
    assert "en-tulu train is said to have 52 rows" in problem


def test_adopting_in_place_and_adding_a_licence_without_a_build(published):
    card(published)
    init(published, source=published)
    path = published / "release.toml"
    write(path, path.read_text().replace("[configs.mono-mizo]", '[configs.mono-mizo]\nlicense = "cc0"'))
    card(published)
    assert card_table(published / "README.md", "Licence and credit")["mono-mizo"][0] == "cc0-1.0"
    assert verify(published).ok
    write(published / "raw/TULU/ENG-TULU/test.tsv", ROWS[:3])
    with pytest.raises(InputError, match=r"test\.tsv is frozen, but differs"):
        build(path)


def test_adopting_overwrites_nothing(published):
    write("mine/README.md", "precious")
    with pytest.raises(InputError, match=r"README\.md already exists"):
        init("mine", source=published)
    assert snapshot("mine") == {"README.md": b"precious"}


def test_our_own_release_keeps_its_logs_and_removal_tables_through_adoption_and_build():
    old = snapshot(build(small_recipe(train=[("lonely", ""), *pairs(40)[:30]])).out)
    new = snapshot(build(init("mine", source="out").recipe).out)
    assert card_table("mine/README.md", "Test removals") == card_table("out/README.md", "Test removals")
    assert all(content in new.values() for path, content in old.items() if path.endswith((".tsv", ".jsonl")))
    assert verify("mine").ok


@pytest.mark.parametrize(
    "licences",
    [
        [{"license": "mit"}, {"license": "apache-2.0"}],
        [{"license_name": "Our terms", "license_link": "https://example.org/terms", "redistribute": True}] * 2,
    ],
)
def test_a_takeover_and_its_first_build_keep_the_terms(licences):
    sources = [{"path": str(write(f"{n}.tsv", pairs(9, n)))} | licence for n, licence in enumerate(licences)]
    terms = build(recipe(train=sources, license=None)).manifest.configs["en-tulu"].terms
    assert not terms.withheld
    assert build(init("mine", source="out").recipe).manifest.configs["en-tulu"].terms == terms


def test_from_a_translators_spreadsheet_to_a_pushed_release_with_json_output(cli, hub):
    book = openpyxl.Workbook()
    for row in [("Batch 1",), (), ("No.", "Tulu", "English"), *((n, t, s) for n, (s, t) in enumerate(ROWS))]:
        book.active.append(row)
    book.save("batch.xlsx")
    recipe(sources="batch.xlsx", split={"validation": 20, "test": 0.1})
    assert cli("build", "--json").json["sizes"] == {"en-tulu": {"train": 250, "validation": 20, "test": 30}}
    assert cli("card", "out", "--json").json["changed"] == []
    assert cli("push", "out", "--repo", hub.repo_id, "--yes", "--json").json["commit"] == hub.repo.refs["main"]
    assert {row for split in datasets.load_dataset(hub.repo_id).values() for row in rows_of(split)} == set(ROWS)
    assert cli("init", "copy", "--from", hub.repo_id, "--json").json["adoption"]["sizes"]["en-tulu"]["test"] == [
        30,
        800,
    ]
