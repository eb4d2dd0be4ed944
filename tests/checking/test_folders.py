import gzip
import io
import os
import random
import shutil
import tarfile
import zipfile
from pathlib import Path

import datasets
import fsspec
import pytest
from helpers import log, pairs, snapshot, tsv, write
from layouts import LAYOUTS

from mi_kh_tulu import InputError, LeakIndex, check, clean

ROWS = pairs(120)
TEST = [ROWS[1], ROWS[12], ROWS[119]]


@pytest.fixture
def data():
    write("test.tsv", TEST)
    write("data/a.tsv", ROWS[:10])
    write("data/deep/er/b.jsonl.gz", gzip.compress(LAYOUTS["messages.jsonl"](Path("b"), ROWS[10:20]).read_bytes()))
    write("data/c.txt", [source for source, _ in ROWS[20:30]])
    write("data/empty.tsv", ""), write("data/README.md", "<div>About</div>\n"), write("data/.git/HEAD", b"\xff\0")


def test_a_folder_is_all_its_corpora_and_says_what_it_passed_over(cli, data):
    run = cli("check", "--train", "data", "--test", "test.tsv")
    assert "Not read: data/.git (hidden), data/README.md (not a corpus)" in run.out
    assert check("data", TEST).by_train_file == {
        "data/a.tsv": 1, "data/c.txt": 0, "data/deep/er/b.jsonl.gz": 1, "data/empty.tsv": 0,
    }  # fmt: skip
    assert check(ROWS[:25], "data/*.t*").by_test_file == {"data/a.tsv": 10, "data/c.txt": 5}


@pytest.mark.parametrize(
    ("glob", "names"),
    [
        ("data/*.tsv", ["a.tsv", "empty.tsv"]),
        ("data/**/*.gz", ["deep/er/b.jsonl.gz"]),
        ("d?ta/d*", ["deep/er/b.jsonl.gz"]),
    ],
)
def test_a_glob(data, glob, names):
    assert list(check(glob, TEST).by_train_file) == [f"data/{name}" for name in names]
    with pytest.raises(InputError, match="no file matches"):
        check(glob + "x", TEST)


def test_linked_folders_are_followed_once():
    write("elsewhere/a.tsv", ROWS[:10]), write("data/b.tsv", ROWS[20:30])
    Path("data/link").symlink_to("../elsewhere"), Path("elsewhere/back").symlink_to("../data")
    assert check("data", TEST).by_train_file == {"data/b.tsv": 0, "data/link/a.tsv": 1}


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "é\n".encode("latin-1"), None])
def test_a_file_that_cannot_be_read_stops_the_run(cli, data, content):
    write("data/deep/odd", content) if content else Path("data/deep/odd").symlink_to("gone")
    for command in (["check"], ["clean", "--out", "out"]):
        run = cli(*command, "--train", "data", "--test", "test.tsv")
        assert (run.status, "data/deep/odd" in run.err) == (2, True)


def test_clean_mirrors_a_folder(cli, data):
    run = cli("clean", "--train", "data", "--test", "test.tsv", "--out", "out", "--log", "log.jsonl")
    assert run.out.startswith("Dropped 2 of 30 training rows")
    assert sorted(snapshot("out")) == ["a.tsv", "c.txt", "deep/er/b.jsonl.gz", "empty.tsv"]
    assert tsv("out/a.tsv") == ROWS[:1] + ROWS[2:10]
    assert gzip.decompress(Path("out/deep/er/b.jsonl.gz").read_bytes()).count(b"\n") == 9
    assert [(e["file"], e["line"]) for e in log("log.jsonl")] == [("data/a.tsv", 2), ("data/deep/er/b.jsonl.gz", 3)]


@pytest.mark.parametrize(
    ("trains", "written"),
    [
        ("x/a.tsv", ["a.tsv"]),
        ("x/a.tsv y/b.tsv", ["a.tsv", "b.tsv"]),
        ("x/a.tsv y/a.tsv", ["x/a.tsv", "y/a.tsv"]),
        ("y x/a.tsv", ["a.tsv", "y/a.tsv", "y/b.tsv"]),
        ("*/a.tsv", ["x/a.tsv", "y/a.tsv"]),
    ],
)
def test_several_inputs_keep_as_much_of_their_paths_as_tells_them_apart(trains, written):
    for name in ("x/a.tsv", "y/a.tsv", "y/b.tsv"):
        write(name, ROWS[:3])
    clean(trains.split(), TEST, "out/")
    assert sorted(snapshot("out")) == written


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("data", "lies in"),
        ("data/new", "lies in"),
        ("out.tsv", "name a folder"),
        ("-", "name a folder"),
        ("s3://bucket/x", "local or mounted"),
    ],
)
def test_a_wrong_output_folder_is_refused(cli, data, out, message):
    before, run = snapshot("."), cli("clean", "--train", "data", "--test", "test.tsv", "--out", out)
    assert (run.status, message in run.err, snapshot(".")) == (2, True, before)


@pytest.mark.parametrize(
    "names",
    [
        "x.en x.hi",
        "x.en x.hi x.ta",
        "x.en-hi.en x.en-hi.hi",
        "x.src x.tgt",
        "x.en.txt x.it.txt",
        "x_english.txt x_mizo.txt",
        "en/x.txt hi/x.txt",
        "eng_Latn kas_Arab",
        "news-src.eng.txt news-ref.hin.txt",
        "x.en x.mylanguage",
        "eng_Latn.dev hin_Deva.dev",
    ],
)
def test_aligned_files_lose_the_same_lines(names):
    names = names.split()
    columns = [[row[side] for row in rows] for rows, side in ((ROWS[:5], 0), (ROWS[50:55], 1), (ROWS[60:65], 1))]
    paths = [write(f"data/{name}", column) for name, column in zip(names, columns, strict=False)]
    for train, out in (("data", "one"), (paths, "two")):
        assert clean(train, TEST, f"{out}/").dropped == 1
        assert sorted(snapshot(out).values()) == sorted(
            write("c", c[:1] + c[2:]).read_bytes() for c in columns[: len(names)]
        )


@pytest.mark.parametrize(
    "names", ["part-0.txt part-1.txt", "x.aa x.ab", "x.train x.valid", "web.txt law.txt", "x.en y.hi"]
)
def test_shards_of_one_length_are_not_taken_for_aligned_files(names):
    for name, rows in zip(names.split(), (ROWS[:5], ROWS[50:55]), strict=True):
        write(f"data/{name}", [source for source, _ in rows])
    assert clean("data", TEST, "out").rows == 10


def test_each_form_of_a_pair_stays_aligned_with_ids_and_blank_lines_at_the_end():
    for form in ("tok", "bpe"):
        write(f"data/x.en.{form}", [source for source, _ in ROWS[:5]])
        write(f"data/x.hi.{form}", [*(target for _, target in ROWS[50:55]), "", ""])
    write("data/verses.en", [(str(number), source) for number, (source, _) in enumerate(ROWS[:5])])
    write("data/verses.hi", [(str(number), target) for number, (_, target) in enumerate(ROWS[50:55])])
    clean("data", TEST, "out")
    assert [len(content.strip().splitlines()) for content in snapshot("out").values()] == [4] * 6


def test_each_pair_of_a_folder_is_aligned_by_itself_and_is_a_test_set_of_pairs():
    for code, rows in (("hi", ROWS[:5]), ("as", ROWS[10:15])):
        for side, suffix in enumerate(("en", code)):
            write(f"data/x.en-{code}.{suffix}", [row[side] for row in rows])
    write("data/mono.en", ["one", "two"]), write("data/mono.hi", ["एक"])
    result = check(TEST, "data")
    assert [(leak.row.source, leak.row.target) for leak in result.leaks] == [ROWS[12], ROWS[1]]
    assert [test.rows for test in result.test_sets] == [2, 1, 5, 5]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_is_read_like_a_folder_and_a_damaged_one_is_named(cli, data, kind):
    archive = Path(shutil.make_archive("packed", kind, ".", "data")).name
    assert check(archive, TEST).by_train_file[f"{archive}/data/deep/er/b.jsonl.gz"] == 1
    clean(archive, TEST, "out"), clean("data", TEST, "plain")
    assert tsv("out/data/a.tsv") == tsv("plain/a.tsv")
    write(archive, Path(archive).read_bytes()[: 4000 if kind == "tar" else -150])
    run = cli("check", "--train", archive, "--test", "test.tsv")
    assert (run.status, "cut short or damaged" in run.err) == (2, True)


def test_an_archive_in_a_folder_and_one_with_a_single_corpus():
    with zipfile.ZipFile(write("data/in.zip", b""), "w") as archive:
        archive.write(LAYOUTS["messages.parquet"](Path("a.parquet"), ROWS[:5]))
    assert clean("data", TEST, "out").outputs == [Path("out/in_zip/a.parquet")]
    assert clean("data/in.zip", TEST, "b.parquet").outputs == [Path("b.parquet")]
    with pytest.raises(InputError, match="also an input"):
        check("data/in.zip", TEST, log="data/in.zip")


def test_a_member_cannot_leave_the_output_folder():
    content = write("a.tsv", ROWS[:5]).read_bytes()
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("../escaped.tsv", content)
    with tarfile.open("a.tar", "w") as archive:
        member = tarfile.TarInfo("../escaped.tsv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    for name in ("a.zip", "a.tar"):
        with pytest.raises(InputError):
            clean(name, TEST, "out/")
    assert not Path("escaped.tsv").exists()


def test_save_to_disk_folders_are_written_back_loadable():
    features = datasets.Features(translation=datasets.Translation(["en", "kn"]), kind=datasets.ClassLabel(names=["a"]))
    splits = {
        split: datasets.Dataset.from_list([{"translation": {"en": s, "kn": t}, "kind": 0} for s, t in rows], features)
        for split, rows in (("train", ROWS[:20]), ("extra", ROWS[119:]))
    }
    datasets.DatasetDict(splits).save_to_disk("saved", num_shards={"train": 3, "extra": 1})
    before = datasets.load_from_disk("saved")["train"]
    before.map(lambda row: {"kind": 0})
    result = clean("saved", TEST, "out")
    assert (result.rows, list(result.passed_over.values())) == (21, ["a cache of `datasets`"])
    after = datasets.load_from_disk("out")
    assert (after.num_rows, after["train"].features) == ({"train": 18, "extra": 0}, features)
    assert after["train"].to_list() == [row for n, row in enumerate(before) if n not in (1, 12)]
    assert after["train"]._fingerprint != before._fingerprint
    clean("saved/extra", ROWS[:1], "one")
    assert len(datasets.load_from_disk("one")) == 1
    Path("saved/train/data-00001-of-00003.arrow").unlink()
    with pytest.raises(InputError, match="which is not there"):
        check("saved", TEST)


def test_addresses_on_the_hub_and_on_any_file_system(hub):
    files = {
        f"data/{n}.parquet": LAYOUTS["messages.parquet"](Path("a"), ROWS[n : n + 10]).read_bytes() for n in (0, 10)
    }
    hub.add(files | {"README.md": b"# Mine\n"})
    memory = fsspec.filesystem("memory")
    memory.pipe({f"/{os.getpid()}/{name}": content for name, content in files.items()})
    for root in (f"hf://datasets/{hub.repo_id}", f"memory://{os.getpid()}"):
        for address in (root, f"{root}/data", f"{root}/data/*.parquet"):
            assert check(address, TEST).by_train_file == {f"{root}/{name}": 1 for name in files}
        assert len(check(f"{root}/data/0.parquet", TEST).leaks) == 1
        assert clean(f"{root}/data/*.parquet", TEST, "out").outputs == [Path("out/0.parquet"), Path("out/10.parquet")]
        with pytest.raises(InputError, match="nothing"):
            check(f"{root}/nothing", TEST)
    with pytest.raises(InputError, match=r"^unheard://host/a\.tsv"):
        check("unheard://me:secret@host/a.tsv", TEST)


def test_a_release_is_all_its_configs_and_a_folder_beside_it_is_a_folder(cli, sample):
    write("mine/en-kn/train.tsv", ROWS[:3]), write("mine/more.tsv", tsv(sample / "KHASI/ENG-KHASI/benchmark.tsv")[:1])
    result = cli("check", "--train", "mine", "--test", sample, "--keep", "kept.tsv", "--json").json
    assert (len(result["test_sets"]), result["by_test_file"][f"{sample}/KHASI/ENG-KHASI/benchmark.tsv"]) == (12, 1)
    assert len(tsv("kept.tsv")) == result["rows"] - result["leaks"]
    assert cli("check", "--train", "mine", "--test", sample, "--config", "en-khasi").status == 1
    assert check(sample, sample).ok
    assert Path("out/TULU/ENG-TULU/train.tsv") in clean(sample, TEST, "out").outputs


def test_many_small_files_keep_their_own_counts_and_a_short_output(cli):
    shards = {f"data/{n:03}.tsv": [ROWS[n], *([ROWS[1]] if n % 7 == 0 else []), ("", "")] for n in range(100)}
    for name, rows in shards.items():
        write(name, rows)
    index = LeakIndex(TEST)
    expected = {name: len(set(rows) & set(TEST)) for name, rows in shards.items()}
    checked, cleaned = index.check("data"), index.clean("data", "out", log="log.jsonl")
    assert checked.by_train_file == cleaned.by_train_file == expected
    assert [r.rows for r in checked.train] == [r.rows for r in cleaned.train] == [len(r) - 1 for r in shards.values()]
    assert all(tsv(f"out/{name[5:]}") == [row for row in rows if row not in TEST] for name, rows in shards.items())
    assert all(shards[entry["file"]][entry["line"] - 1] in TEST for entry in log("log.jsonl"))
    run = cli("check", "--train", "data", "--test", write("test.tsv", TEST))
    assert len((run.out + run.err).splitlines()) < 30


def test_each_of_many_leaking_files_counts_what_it_would_alone():
    test, choose = [*ROWS[:60], ROWS[0], ROWS[1][::-1]], random.Random(0)
    shards = {f"data/{n:03}.tsv": choose.sample(ROWS[:80], choose.choice([1, 1, 2, 5])) for n in range(70)}
    shards["data/070.tsv"] = [(ROWS[2][0], ROWS[3][1]), ROWS[100], ROWS[4], ROWS[4]]
    for name, rows in shards.items():
        write(name, rows)
    texts = {name: {text for row in rows for text in row} for name, rows in shards.items()}
    expected = {name: sum(not its.isdisjoint(row) for row in test) for name, its in texts.items()}
    assert check("data", test).by_train_file == expected


def interrupted(at, train="data"):
    def progress(name, _):
        if name == at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        clean(train, TEST, "out", log="log.jsonl", progress=progress)


@pytest.fixture
def shards():
    for n in range(6):
        write(f"data/{n}.tsv", [*ROWS[20 + 10 * n : 30 + 10 * n], ROWS[1]])


def test_an_interrupted_clean_goes_on_from_its_finished_shards(shards):
    whole = clean("data", TEST, "whole", log="whole.jsonl")
    interrupted("data/2.tsv"), interrupted("data/4.tsv")
    written = Path("out/0.tsv").stat().st_ino, Path("out/3.tsv").stat().st_ino
    result = clean("data", TEST, "out", log="log.jsonl")
    assert (result.resumed, Path("out/0.tsv").stat().st_ino, Path("out/3.tsv").stat().st_ino) == (4, *written)
    assert (snapshot("out"), log("log.jsonl")) == (snapshot("whole"), log("whole.jsonl"))
    assert (result.leaks, result.train, result.costliest) == (whole.leaks, whole.train, [(whole.leaks[0].match, 6)])


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_so_does_that_of_an_archive(shards, kind):
    shutil.make_archive("a", kind, "data")
    interrupted(f"a.{kind}/3.tsv", f"a.{kind}")
    assert clean(f"a.{kind}", TEST, "out", log="log.jsonl").resumed == 3


@pytest.mark.parametrize("change", ["input", "test", "policy", "output"])
def test_it_starts_again_where_anything_has_changed(shards, change):
    interrupted("data/4.tsv")
    if change in ("input", "output"):
        write("data/0.tsv" if change == "input" else "out/0.tsv", ROWS[10:15])
    job = {"test": ROWS[20:21] if change == "test" else TEST, "policy": "published" if change == "policy" else "strict"}
    assert clean("data", out="out", log="log.jsonl", **job).resumed == 0
    clean("data", out="whole", **job)
    assert snapshot("out") == snapshot("whole")


def test_published_pools_n_grams_over_the_files_of_a_folder():
    write("data/0.txt", ["x y z a b c d e", "else"]), write("data/1.txt", ["c d e f g h x y z"])
    result = clean("data", ["a b c d e f g h"], "out", policy="published")
    assert (result.rows, result.dropped) == (3, 1)
    assert check("out", ["a b c d e f g h"], policy="published").ok
