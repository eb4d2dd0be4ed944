import io
import json
from pathlib import Path
from unittest import mock

import datasets
import pytest
from helpers import pairs, recipe, small_recipe, snapshot, tsv, write
from loading import rows_of
from stand_in_hub import TOKEN

from mi_kh_tulu import InputError, build, card, init, push, verify
from mi_kh_tulu.auditing import Audit
from mi_kh_tulu.publishing.links import without_dead_links
from mi_kh_tulu_dataset import load

ROWS = pairs(1000)
TRAIN, TEST = "TULU/ENG-TULU/train.tsv", "TULU/ENG-TULU/test.tsv"


def test_a_pushed_release_loads_in_every_way(cli, hub):
    write(
        "out/README.md",
        "# Mine\nSee [the docs](docs/a.md), [the logs](decontamination) and [a site](https://example.org).\n",
    )
    write("out/secret.env", "x"), write("out/mi_kh_tulu_dataset.py", "x"), write("out/decontamination/notes.txt", "x")
    build(recipe(train=ROWS[:900], test=[("NA", '"007'), *ROWS[899:]], top={"version": "1.0.0"}))
    before, repo = snapshot("out"), hub.repo_id
    run = cli("push", "out", "--repo", repo, "--yes")
    assert run.status == 0, run.out + run.err
    assert snapshot("out") == before
    metadata = {".gitattributes", "README.md", "dataset_infos.json", "release.json"}
    assert set(hub.repo.files) == {TRAIN, TEST, "decontamination/en-tulu.test.jsonl", *metadata}
    assert (len(hub.repo.commits), list(hub.lfs.values())) == (2, [before[TRAIN]])
    assert hub.repo.refs["1.0.0"] == hub.repo.refs["main"]
    readme = hub.repo.files["README.md"].decode()
    assert "See the docs, [the logs](decontamination) and [a site](https://example.org)." in readme
    assert f'load_dataset("{repo}", "en-tulu", revision="1.0.0")' in readme
    assert TOKEN not in run.out + run.err + readme + hub.repo.files["release.json"].decode()

    for streaming in (False, True):
        by_yaml = datasets.load_dataset(repo, "en-tulu", revision="1.0.0", streaming=streaming)
        for loaded in (by_yaml, load("en-tulu", f"hf://datasets/{repo}@1.0.0", streaming=streaming)):
            assert [rows_of(loaded[split]) for split in ("train", "test")] == [tsv(f"out/{TRAIN}"), tsv(f"out/{TEST}")]
    assert datasets.get_dataset_config_names(repo) == ["en-tulu"]
    assert datasets.get_dataset_split_names(repo, "en-tulu") == ["train", "test"]
    assert rows_of(datasets.load_dataset(repo, "en-tulu", split="test", streaming=True).take(1)) == [("NA", '"007')]
    assert verify(f"hf://datasets/{repo}").ok

    again = cli("push", "out", "--repo", repo, "--yes")
    assert (again.status, "up to date" in again.out, len(hub.repo.commits)) == (0, True, 2)


def test_the_gate_stops_a_release_that_datasets_would_misread(hub, monkeypatch):
    from mi_kh_tulu.cards import metadata

    right = metadata.front_matter

    def with_quoting(*arguments):
        return (made := right(*arguments)) | {"configs": [made["configs"][0] | {"quoting": 0}]}

    monkeypatch.setattr(metadata, "front_matter", with_quoting)
    build(recipe(train=[('"Go" now', "ಅ")]))
    result = push("out", hub.repo_id)
    assert (result.ok, hub.repos) == (False, {})
    assert "line 1 loads as ('Go now'" in result.problems[0]


@pytest.mark.usefixtures("without_loading")
class TestRules:
    def test_the_sample_is_refused(self, hub, sample):
        with pytest.raises(InputError, match="sample"):
            push(sample, hub.repo_id)

    def test_a_config_with_no_licence_stops_it(self, hub):
        build(small_recipe(license=None))
        with pytest.raises(InputError, match="en-tulu has no licence"):
            push("out", hub.repo_id)
        assert hub.repos == {}

    def test_all_configs_with_no_licence_are_named_at_once(self, hub):
        licences = {"a": None, "b": "mit", "c": None}
        build(recipe({name: {"train": ROWS[:5], "license": licence} for name, licence in licences.items()}))
        with pytest.raises(InputError, match=r"^a, c have no licence"):
            push("out", hub.repo_id)

    def test_the_plan_has_one_line_for_a_file(self, cli, hub):
        push(build(recipe(train=ROWS[:9])).out, hub.repo_id)
        run = cli("push", build(recipe(train=ROWS[2:14])).out, "--repo", hub.repo_id, "--dry-run")
        lines = [line.split() for line in (run.out + run.err).splitlines() if TRAIN in line]
        assert lines == [["change", TRAIN, "9", "12", "5", "2"]]

    def test_a_release_that_fails_verification_is_not_pushed(self, cli, hub):
        build(small_recipe())
        write(f"out/{TRAIN}", tsv(f"out/{TEST}"))
        card("out")
        for flag in ("--yes", "--dry-run"):
            run = cli("push", "out", "--repo", hub.repo_id, flag)
            assert (run.status, "test.tsv:1" in run.out, hub.repos) == (1, True, {})
            assert run.out.endswith("\nNothing was pushed.\n")

    def test_a_config_that_may_not_be_shared_leaves_no_trace(self, hub):
        secret = pairs(20, seed=5)
        configs = {
            "en-secret": {"train": secret[:10], "test": secret[9:], "redistribute": False},
            "en-tulu": {"train": [*ROWS[:9], (f"{secret[15][0]} x", "ಅ")], "test": ROWS[8:12]},
        }
        build(recipe(configs))
        assert list(push("out", hub.repo_id).withheld) == ["en-secret"]
        uploaded = {path: content.decode() for path, content in hub.repo.files.items()}
        assert not any(row[1] in content for row in secret for content in uploaded.values())
        assert not any(
            "en-secret" in path + content * (not path.endswith(".jsonl")) for path, content in uploaded.items()
        )
        assert verify(f"hf://datasets/{hub.repo_id}").ok

    def test_the_benchmark_moves_only_when_told_to(self, hub):
        push(build(small_recipe()).out, hub.repo_id)
        before = hub.repo.files
        for changed in ({"test": ROWS[500:505]}, {"validation": None}):
            with pytest.raises(InputError, match=r"(test|val)\.tsv.*--new-benchmark"):
                push(build(small_recipe(**changed)).out, hub.repo_id)
        assert hub.repo.files == before
        push("out", hub.repo_id, new_benchmark=True)
        assert hub.repo.files[TEST] == Path("out", TEST).read_bytes()

    def test_only_a_root_script_and_files_of_the_last_push_are_deleted(self, hub):
        script = f"{hub.repo_id.split('/')[1]}.py"
        hub.add({script: b"x", "paper.pdf": b"x", "tools/x.py": b"x", "decontamination/old.csv": b"x"})
        push(build(recipe({"en-tulu": {"train": ROWS[:9]}, "other": {"train": ROWS[9:12]}})).out, hub.repo_id)
        result = push(build(recipe(train=ROWS[:5])).out, hub.repo_id)
        rows = {c.path: (c.action, c.rows_before, c.rows_after) for c in result.changes if c.path.endswith(".tsv")}
        assert "no longer has" in result.changes[-1].reason
        assert rows == {TRAIN: ("change", 9, 5), "other/train.tsv": ("delete", 3, None)}
        assert {"paper.pdf", "tools/x.py", "decontamination/old.csv", ".gitattributes"} < set(hub.repo.files)
        assert not {script, "other/train.tsv"} & set(hub.repo.files)

    def test_it_asks_first(self, cli, hub, monkeypatch):
        build(small_recipe())
        dry = cli("push", "out", "--repo", hub.repo_id, "--dry-run")
        assert ["add", TRAIN, "-", "30", "-", "-"] in [line.split() for line in dry.out.splitlines()]
        assert "passed its checks" in dry.out
        for answer, status, is_pushed in (("", 2, False), ("n\n", 0, False), ("Y\n", 0, True)):
            monkeypatch.setattr("sys.stdin", io.StringIO(answer))
            run = cli("push", "out", "--repo", hub.repo_id)
            assert (run.status, TRAIN in run.err, bool(hub.repos)) == (status, True, is_pushed)

    def test_a_repeated_pull_request_updates_our_own_open_one(self, hub):
        before = hub.add({}).files
        hub.repo.open_pull_request(before, "Release notes")
        first = push(build(small_recipe(top={"version": "2"})).out, hub.repo_id, pr=True)
        hub.repo.open_pull_request(hub.repo.commits[first.commit], "Release mi_kh_tulu_dataset", author="another")
        again = push(build(small_recipe(top={"version": "2"}, train=ROWS[100:109])).out, hub.repo_id, pr=True)
        assert first.url == again.url == f"{hub.url}/datasets/{hub.repo_id}/discussions/2"
        assert hub.repo.commits[hub.repo.refs["refs/pr/2"]][TRAIN] == Path("out", TRAIN).read_bytes()
        assert push("out", hub.repo_id, pr=True).is_up_to_date
        assert (hub.repo.files, len(hub.repo.pull_requests), "2" in hub.repo.refs) == (before, 3, False)

        hub.repo.commit(hub.repo.commits[again.commit] | {TRAIN: b"a\tb\n"}, "refs/pr/2")
        with pytest.raises(InputError, match="--revision refs/pr/2"):
            push("out", hub.repo_id, pr=True)
        push("out", hub.repo_id, pr=True, overwrite_edits=True)
        hub.repo.merge(2)
        assert push("out", hub.repo_id).tag == "2"
        assert push(build(small_recipe(top={"version": "3"})).out, hub.repo_id, pr=True).url.endswith("/4")

    def test_visibility_is_shown_and_never_widened(self, cli, hub):
        build(small_recipe())
        hub.add({}, "owner/public")
        refused = cli("push", "out", "--repo", "owner/public", "--private", "--yes")
        assert (refused.status, "is public" in refused.err, len(hub.repos["owner/public"].commits)) == (2, True, 1)
        assert "Visibility: public\n" in cli("push", "out", "--repo", "owner/public", "--dry-run").out
        assert (push("out", "owner/asked", private=True).visibility, hub.repos["owner/asked"].private) == (
            "private",
            True,
        )
        hub.private_by_default = True
        assert "Visibility: private" in cli("push", "out", "--repo", hub.repo_id, "--yes").out
        assert hub.repo.private

    @pytest.mark.parametrize("storage", [{"xet": True}, {"algorithm": "sha256"}], ids=str)
    def test_unchanged_files_are_known_in_every_kind_of_repo(self, hub, storage):
        hub.add({}, **storage)
        push(build(recipe(train=ROWS[:900], test=ROWS[900:905])).out, hub.repo_id)
        assert hub.lfs
        assert push("out", hub.repo_id).changes == []
        hub.repo.edit({TRAIN: hub.repo.files[TRAIN].replace(b"a", b"e", 1)})
        with pytest.raises(InputError, match="would undo"):
            push("out", hub.repo_id)

    def test_withholding_a_config_deletes_its_own_logs_and_says_why(self, cli, hub):
        logs = [f"decontamination/{name}.csv" for name in ("hi-gondi_removed", "mono_hindi_removed", "summary")]
        files = {"GONDI/HIN-GON/train.tsv": "पानी\tयेर\n", "Monolingual/hindi_mono_cpt_train.tsv": "आग\n"}
        hub.add({path: text.encode() for path, text in (files | dict.fromkeys(logs, "a,b\n")).items()})
        path = init("mine", source=hub.repo_id).recipe
        push("mine", hub.repo_id)
        write(path, path.read_text().replace("[configs.mono-hindi]", "[configs.mono-hindi]\nredistribute = false"))
        card("mine")
        run = cli("push", "mine", "--repo", hub.repo_id, "--yes")
        assert [log in hub.repo.files for log in logs] == [True, False, True]
        assert f"Delete: {logs[1]}, because it belongs to mono-hindi, which is withheld" in run.out
        assert f"Left out: {logs[2]}, because its name does not tell" in run.out
        assert b"mono-hindi" not in hub.repo.files["release.json"]

    @pytest.mark.parametrize(
        ("readme", "languages", "message"),
        [("---\npretty_name: [a]\n---\n", ["en", "tcy"], "pretty_name"), ("", ["en", "tuluish"], "ISO 639")],
    )
    def test_metadata_that_the_hub_rejects_fails_before_a_repo_is_made(self, hub, readme, languages, message):
        write("out/README.md", readme)
        build(small_recipe(languages=languages))
        for dry_run in (True, False):
            with pytest.raises(InputError, match=message):
                push("out", hub.repo_id, dry_run=dry_run)
        assert hub.repos == {}

    def test_a_licence_and_a_language_that_the_hub_has_no_id_for_can_be_pushed(self, hub):
        assert push(build(small_recipe(license="cc-by-sa-2.0", languages=["en", "qaa"])).out, hub.repo_id).ok
        assert b"license_name: cc-by-sa-2.0\n" in hub.repo.files["README.md"]

    def test_the_plan_shows_new_rows_with_contact_details(self, cli, hub):
        calls = [(f"{source} +91 98765 4321{n}", target) for n, (source, target) in enumerate(ROWS[20:27])]
        published = [*ROWS[:9], (f"{ROWS[9][0]} old@example.org", ROWS[9][1])]
        push(build(recipe(train=published)).out, hub.repo_id)
        build(recipe(train=[*published, ("Write to new@example.org", "ಅ"), *calls]))
        plan = cli("push", "out", "--repo", hub.repo_id, "--dry-run").out
        assert f"8 new row(s) hold an e-mail address or a phone number:\n  {TRAIN}:11  Write to new@example.org" in plan
        assert (plan.count("+91"), "old@" in plan) == (4, False)

    def test_a_release_whose_recipe_has_changed_is_not_pushed(self, cli, hub):
        build(small_recipe(top={"out": "."}))
        small_recipe(top={"out": "."}, license="cc-by-nc-4.0")
        run = cli("push", ".", "--repo", hub.repo_id, "--yes")
        assert (run.status, "license" in run.out, hub.repos) == (1, True, {})

    @pytest.mark.parametrize("is_clean", [True, False])
    def test_the_release_is_scanned_once(self, hub, is_clean):
        build(small_recipe())
        if not is_clean:
            write(f"out/{TRAIN}", tsv(f"out/{TEST}"))
            card("out")
        with mock.patch.object(Audit, "__init__", autospec=True, side_effect=Audit.__init__) as audits:
            assert (push("out", hub.repo_id).ok, audits.call_count) == (is_clean, 1)

    @pytest.mark.parametrize(
        ("action", "refusal", "message"),
        [("commit", (403, "storage quota exceeded"), "quota"), ("refs", (429, "slow down"), "limiting requests")],
    )
    def test_a_full_or_busy_hub_is_called_that(self, cli, hub, action, refusal, message):
        hub.add({})
        hub.refuse[action] = refusal
        run = cli("push", build(small_recipe()).out, "--repo", hub.repo_id, "--yes")
        assert (run.status, message in run.err, "log in" in run.err) == (2, True, False)

    def test_a_password_in_an_address_is_not_printed(self, cli, hub, monkeypatch):
        build(small_recipe())
        endpoint = hub.url.replace("//", "//user:hunter2@")
        mistaken = cli("push", "out", "--repo", f"{endpoint}/datasets/{hub.repo_id}")
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", endpoint)
        hub.refuse["info"] = (500, "broken")
        for run in (mistaken, cli("push", "out", "--repo", hub.repo_id, "--yes")):
            assert (run.status, "127.0.0.1" in run.err, "hunter2" in run.out + run.err) == (2, True, False)

    def test_a_tag_never_moves_and_a_lost_one_is_made_by_the_next_push(self, hub):
        build(small_recipe(top={"version": "1"}))
        hub.hang_up_on = "tag"
        with pytest.raises(InputError, match="was made, but not its tag"):
            push("out", hub.repo_id)
        hub.hang_up_on = None
        assert (push("out", hub.repo_id).changes, len(hub.repo.commits), "1" in hub.repo.refs) == ([], 2, True)
        with pytest.raises(InputError, match="already has the tag 1"):
            push(build(small_recipe(top={"version": "1"}, train=pairs(40)[:29])).out, hub.repo_id)

    def test_a_concurrent_change_wins(self, hub):
        hub.add({})
        with pytest.raises(InputError, match="changed by someone else"):
            push(build(small_recipe()).out, hub.repo_id, confirm=lambda _: hub.repo.commit({"theirs": b""}))
        assert hub.repo.files == {"theirs": b""}

    @pytest.mark.parametrize(
        ("token", "hang_up_on", "message"),
        [
            ("", None, "no Hub token"),
            ("hf_wrong_secret", None, "refused access"),
            (TOKEN, "info", "request failed"),
            (TOKEN, "commit", "request failed"),
        ],
    )
    def test_a_failure_leaves_the_remote_as_it_was(self, cli, hub, monkeypatch, token, hang_up_on, message):
        before = dict(hub.add({}).refs)
        monkeypatch.setenv("HF_TOKEN", token)
        monkeypatch.setattr("time.sleep", lambda _: None)
        hub.hang_up_on = hang_up_on
        run = cli("push", build(small_recipe()).out, "--repo", hub.repo_id, "--yes")
        assert (run.status, hub.repo.refs) == (2, before)
        assert message in run.err
        assert not token or token not in run.err

    def test_a_gated_repo_loads_with_a_token_and_explains_itself_without(self, hub, monkeypatch):
        push(build(small_recipe()).out, hub.repo_id)
        hub.repo.gated = True
        with monkeypatch.context() as patch:
            patch.delenv("HF_TOKEN")
            with pytest.raises(InputError, match="is gated"):
                load("en-tulu", hub.repo_id)
        assert len(load("en-tulu", hub.repo_id)["train"]) == len(datasets.load_dataset(hub.repo_id)["train"]) == 30
        assert json.loads(hub.repo.files["release.json"])["repo"] == hub.repo_id


@pytest.mark.parametrize(
    ("markdown", "mended"),
    [
        ("![shot](docs/a.png) [![b](b.svg)](https://e.org) [`x`](x.md#y)", "shot [b](https://e.org) `x`"),
        ('<img src="a.png">[a][1]\n[1]: a.md\n[2]: kept.tsv\n', "[a][1]\n[2]: kept.tsv\n"),
        ("[top](#top) [k](./kept.tsv) `f[0](x)`\n```\ng[1](y)\n```", None),
    ],
)
def test_links_to_files_that_are_not_uploaded_become_text(markdown, mended):
    assert without_dead_links(markdown, ["kept.tsv"]) == (mended or markdown)
