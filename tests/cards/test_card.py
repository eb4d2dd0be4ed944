import json
import re
from pathlib import Path

import datasets
import pytest
import yaml
from helpers import card_table, pairs, recipe, small_recipe, write

from mi_kh_tulu import InputError, build, card, verify
from mi_kh_tulu.auditing import measure_files
from mi_kh_tulu.cards import Readme, make_card, replace_keys, with_manual
from mi_kh_tulu.cards.hub_terms import size_category
from mi_kh_tulu.quality import FILTERS
from mi_kh_tulu.release import Erratum, LocalFolder, OutsideFile, OutsideRecord, RowChanges, VersionRecord

ROWS, README = pairs(1100), Path("out/README.md")
CITATION = "@misc{ours,\n  title = {A: b # c},\n}\n```\n<!-- card:end -->"
MANUAL = (
    "<!-- manual:start -->\n# The tool\n\n<!-- generated:sample -->\n<!-- generated:end -->\n\n"
    "Run `pytest`.\n<!-- manual:end -->\n"
)


def metadata(path=README):
    return Readme.parse(path.read_bytes()).metadata


def card_with(change):
    """The card of the release in `out`, with its manifest changed."""
    folder = LocalFolder(Path("out"))
    change(folder.manifest)
    return make_card(folder, measure_files(folder))


def test_the_front_matter_is_short_and_can_be_searched_by(sample):
    assert (sample / "README.md").read_text("utf-8").splitlines().index("---", 1) < 30
    stated = metadata(sample / "README.md")
    assert (stated["task_categories"], stated["size_categories"]) == (["translation", "text-generation"], ["n<1K"])
    assert stated["pretty_name"] == "mi_kh_tulu_dataset"
    assert {"tulu", "gondi", "parallel-corpus"} < set(stated["tags"])


def test_our_search_keys_follow_the_data_until_someone_changes_them():
    write(README, "---\npretty_name: Mine\n---\n# Title\n")
    build(recipe(train=ROWS[:9]))
    # As the Hub's editor does, this rewrites the YAML and drops its comments.
    edited = metadata() | {"tags": ["chosen"]}
    write(README, f"---\n{yaml.safe_dump(edited)}---\n{Readme.parse(README.read_bytes()).body}")
    build(recipe(train=ROWS))
    assert [metadata()[key] for key in ("pretty_name", "tags", "size_categories")] == ["Mine", ["chosen"], ["1K<n<10K"]]
    assert card("out").changed == []


@pytest.mark.parametrize(("rows", "category"), [(999, "n<1K"), (1000, "1K<n<10K"), (2_500_000, "1M<n<10M")])
def test_size_categories(rows, category):
    assert size_category(rows) == category


def test_the_citation_and_homepage_reach_the_card_and_datasets():
    build(small_recipe(top={"citation": CITATION, "homepage": "https://example.org/a b)"}))
    info = datasets.load_dataset_builder(str(Path("out").absolute()), "en-tulu").info
    stored = json.loads(Path("out/dataset_infos.json").read_text("utf-8"))["en-tulu"]
    assert (info.citation, stored["citation"]) == (CITATION, CITATION)
    assert info.homepage == stored["homepage"] == "https://example.org/a b)"
    assert "````\n@misc{ours,\n" in README.read_text("utf-8")
    assert "(https://example.org/a%20b%29)" in README.read_text("utf-8")
    assert verify("out").ok


def test_each_licence_is_named_and_linked_in_words_that_the_hub_takes():
    sources = [
        {"path": str(write(f"{licence}.tsv", ROWS[at : at + 3])), "license": licence}
        for at, licence in ((0, "mit"), (3, "apache-2.0"))
    ]
    own = {"license": "Village Terms", "license_link": "https://example.org/terms", "redistribute": True}
    build(recipe({"en-tulu": {"sources": sources, "license": None}, "own": {"train": ROWS[9:12]} | own}))
    assert card_table(README, "Licence and credit") == {
        "en-tulu": ["apache-2.0 AND mit", "allowed", "–"],
        "own": ["Village Terms", "not known", "–"],
    }
    keys = [metadata()[key] for key in ("license", "license_name", "license_link")]
    assert keys == [["apache-2.0", "mit", "other"], "village-terms", "https://example.org/terms"]
    for link in ("[mit](https://", "[apache-2.0](https://", "[Village Terms](https://example.org/terms)"):
        assert link in README.read_text("utf-8")
    build(recipe(train=ROWS[:3], license="cc-by-4.0"))
    assert not {"license_name", "license_link"} & set(metadata())


def test_nothing_is_said_of_a_split_that_is_absent():
    build(recipe(train=ROWS[:9], test=ROWS[8:12]))
    assert "no test row leaks from the train split." in README.read_text("utf-8")
    assert not re.search("validation|val_", README.read_text("utf-8"), re.IGNORECASE)
    Path("out").rename("first")
    build(recipe(train=ROWS[:9]))
    assert "makes no claim about leaks" in README.read_text("utf-8")


def test_no_reason_for_a_removal_can_vanish():
    build(small_recipe())
    reasons = dict.fromkeys([*(each.name for each in FILTERS), "swapped_leak", "ngram_tgt_leak", "of_the_future"], 2)

    def remove(manifest):
        for record in manifest.configs["en-tulu"].splits.values():
            record.removed = reasons | {"exact_src_leak": 3, "near_src_leak": 5}

    write(README, card_with(remove).readme(None))
    for title in ("Test removals", "Reasons for validation removals", "Train removals"):
        assert {reason: card_table(README, title)[reason] for reason in reasons} == {
            reason: ["2"] for reason in reasons
        }
    assert card_table(README, "Reasons for removal").keys() > reasons.keys()
    assert card_table(README, "Copies and similar rows removed")["en-tulu/test"] == [
        "5",
        "7",
        str(2 * len(reasons) - 4),
    ]


def test_history_and_outside_data_are_told():
    build(recipe({"en-tulu": {"train": ROWS[:9], "test": ROWS[9:12]}, "other": {"train": ROWS[20:29]}}))
    assert "one model can be trained" in README.read_text("utf-8")
    assert "held to the `published` policy as well" in README.read_text("utf-8")

    def change(manifest):
        manifest.cross_leak = False
        changes = {"en-tulu": {"train": RowChanges(added=1200, edited=1)}}
        manifest.versions = [VersionRecord(version="1", rows=5), VersionRecord(version="2", rows=9, changes=changes)]
        edit = {"config": "en-tulu", "split": "test", "reason": "erased", "before": "a" * 64, "after": "b" * 64}
        manifest.errata = [Erratum(**edit, removed=list(range(1, 13)))]
        files = [OutsideFile(file="flores.tsv", sha256="c" * 64)]
        manifest.outside_tests = [OutsideRecord(name="*FLORES*", files=files, rows=7)]
        manifest.outside_train = [OutsideRecord(name="Crawl", files=files, rows=8, still_leaking={"en-tulu": 2})]

    sections = card_with(change).sections
    assert "one model can be trained" not in sections["decontamination"]
    assert "not cleaned against each other" in sections["decontamination"]
    assert sections["versions"].splitlines() == [
        "- `2`, 9 rows. `en-tulu` train: 1,200 added, 1 edited.",
        "- `1`, 5 rows. First release.",
    ]
    assert (
        f"`{'a' * 12}` became `{'b' * 12}`. Lines removed: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 2 more."
        in sections["errata"]
    )
    assert f"- \\*FLORES\\*, 7 rows: flores.tsv (SHA-256 `{'c' * 64}`).\n\nEvaluation rows" in sections["outside"]
    assert "2 evaluation row(s) of `en-tulu` still leak" in sections["outside"]


def test_the_hubs_card_leads_with_the_data_and_has_no_manual():
    write(README, f"{MANUAL}\nOur own words.\n\n## Thanks\n\nTo all.\n")
    build(small_recipe(top={"repo": "owner/name", "name": "Ours"}))
    assert "Run `pytest`." in README.read_text("utf-8")
    body = card_with(lambda _: None).hub_readme(README.read_bytes()).body
    order = ["# Ours\n", "Our own words.", "Parallel text for", 'load_dataset("owner/name", "en-tulu")', "## Thanks"]
    assert sorted(order, key=body.index) == order
    assert not any(word in body for word in ("pytest", "The tool", "mi-kh-tulu", "manual"))


def test_the_sample_sentence_goes_with_the_sample(sample):
    write(sample / "README.md", MANUAL)
    card(sample)
    clone = (sample / "README.md").read_bytes()
    assert clone.index(b"> **This is a sample") < clone.index(b"Run `pytest`")
    write(README, with_manual(b"# Real data\n", clone))
    build(small_recipe())
    assert "is a sample" not in README.read_text("utf-8")
    assert f"{MANUAL.replace('sample -->', 'sample -->' + chr(10))}\n# Real data\n" in README.read_text("utf-8")


def test_a_reworded_card_passes_but_a_changed_figure_does_not():
    build(small_recipe())
    text = README.read_text("utf-8").replace("Under the", "By the").replace("### Layout", "### Files")
    write(README, text.replace("parallel text.", "text pairs."))
    assert verify("out").ok
    for old, new in (("| total removed | 1 |", "| total removed | 0 |"), ("| allowed |", "| not allowed |")):
        write(README, text.replace(old, new))
        (problem,) = verify("out").problems
        assert problem.startswith("README.md is stale: a generated table wrongly gives")


@pytest.mark.parametrize("text", ["<!-- generated:splits -->\nprose", "<!-- manual:end -->\n<!-- manual:start -->"])
def test_a_marker_without_its_partner_is_refused(text):
    with pytest.raises(InputError, match="marker"):
        Readme.parse(text.encode())


def test_a_line_that_only_looks_like_a_key_is_not_replaced():
    text = 'terms: "Read\nlicense: this"\nlicense:\n- old\n'
    assert replace_keys(text, {"license": ["new"]}) == 'terms: "Read\nlicense: this"\nlicense: [new]\n'
    with pytest.raises(InputError, match="one top-level key a line"):
        replace_keys("{a: 1, license: old}\n", {"license": "new"})
