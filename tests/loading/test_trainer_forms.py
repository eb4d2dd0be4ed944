import pickle
from importlib.util import find_spec

import datasets
import pytest
from helpers import CORPORA, outer_environment, pairs, process, recipe, require, require_corpora, tsv, write

from mi_kh_tulu import InputError, build, check
from mi_kh_tulu_dataset import load

PAIR_CONFIGS = ["en-mizo", "en-khasi", "en-tulu", "hi-gondi"]
FORMATS = ["source_target", "translation", "messages", "prompt_completion"]
either_way = pytest.mark.parametrize("streaming", [False, True], ids=["stored", "streamed"])


@either_way
def test_each_format_holds_every_cell(sample, streaming):
    rows = tsv(sample / "TULU/ENG-TULU/train.tsv")
    asked = "Translate from English into Tulu:\n"
    expected = {
        "source_target": [{"source": s, "target": t} for s, t in rows],
        "translation": [{"translation": {"en": s, "tcy": t}} for s, t in rows],
        "messages": [
            {"messages": [{"role": "user", "content": asked + s}, {"role": "assistant", "content": t}]} for s, t in rows
        ],
        "prompt_completion": [{"prompt": f"{asked}{s}\n", "completion": t} for s, t in rows],
    }
    for format, wanted in expected.items():
        loaded = load("en-tulu", sample, format=format, streaming=streaming)
        assert isinstance(loaded, datasets.IterableDatasetDict if streaming else datasets.DatasetDict)
        assert (list(loaded), list(loaded["train"])) == (["train", "validation", "test"], wanted)
        assert list(loaded["train"].features) == list(wanted[0])
        assert list(pickle.loads(pickle.dumps(loaded["train"]))) == wanted


@either_way
def test_a_list_of_configs_in_both_directions_is_labelled_with_the_script_of_the_text(sample, streaming):
    expected = []
    for path, first, second in (("TULU/ENG-TULU", "eng_Latn", "tcy_Knda"), ("GONDI/HIN-GON", "hin_Deva", "gon_Deva")):
        for source, target in tsv(sample / path / "test.tsv"):
            expected += [(source, target, first, second), (target, source, second, first)]
    for both, wanted in ((True, expected), (False, expected[::2])):
        test = load(["en-tulu", "hi-gondi"], sample, both_directions=both, streaming=streaming)["test"]
        assert list(test) == [
            dict(zip(("source", "target", "src_lang", "tgt_lang"), row, strict=True)) for row in wanted
        ]
    assert load(["en-tulu"], sample, streaming=streaming)["test"].column_names[2:] == ["src_lang", "tgt_lang"]


@either_way
def test_a_mixed_translation_column_has_every_language(sample, streaming):
    first, *_, last = load(["en-mizo", "en-tulu"], sample, format="translation", streaming=streaming)["test"]
    english, mizo = tsv(sample / "MIZO/ENG-MIZO/benchmark.tsv")[0]
    assert first["translation"] == {"en": english, "lus": mizo, "tcy": None}
    assert (last["translation"]["lus"], last["tgt_lang"]) == (None, "tcy_Knda")


@either_way
def test_monolingual_configs_mix_with_each_other(sample, streaming):
    train = list(load(["mono-mizo", "mono-hindi"], sample, streaming=streaming)["train"])
    texts = [text for name in ("mizo", "hindi") for (text,) in tsv(sample / f"Monolingual/{name}_mono_cpt_train.tsv")]
    assert [row["text"] for row in train] == texts
    assert (train[0]["lang"], train[-1]["lang"]) == ("lus_Latn", "hin_Deva")


def test_a_template_is_replaced_and_neither_cached_nor_read_from_the_text():
    rows = [("Write {source} and {0} here", "ಇದೆ {x}"), *pairs(2)]
    out = build(recipe(train=rows)).out
    for template, first, second in (
        ("{src_lang}>{tgt_lang} {{{source}}}", f"eng_Latn>tcy_Knda {{{rows[0][0]}}}", "tcy_Knda>eng_Latn {ಇದೆ {x}}"),
        ("{source} in {target_language}", f"{rows[0][0]} in Tulu", "ಇದೆ {x} in English"),
    ):
        train = load("en-tulu", out, format="prompt_completion", template=template, both_directions=True)["train"]
        assert train["prompt"][:2] == [first, second]


# Each is a role, a language or a word of the prompt, and so stands somewhere in every row of some form.
WORD_LIST = [
    ("user", "hmangtu"), ("assistant", "tanpuitu"), ("English", "Sap tawng"), ("Mizo", "Mizo"),
    ("from", "atangin"), ("into English", "Sap tawngin"), ("Translate into Mizo", "Mizo tawngin letling rawh"),
    ("eng", "eng"), ("en", "lus"), ("translate", "letling"), ("role", "chanvo"), ("content", "lungawi"),
]  # fmt: skip


@pytest.mark.parametrize("format", FORMATS)
@either_way
def test_a_releases_own_train_split_passes_check_in_every_form(sample, format, streaming):
    words = [("water", "tui"), ("Good night.", "Mangtha."), ("She said: come here", "Lo kal rawh, a ti")]
    test = {"path": str(write("words.tsv", WORD_LIST)), "header": False}
    word_list = build(recipe({"en-mizo": {"languages": ["en", "lus"], "train": words, "test": test}})).out
    for release, configs in ((sample, PAIR_CONFIGS), (word_list, "en-mizo")):
        how = {"format": format, "streaming": streaming}
        for both_directions in (False, True):
            assert check(load(configs, release, both_directions=both_directions, **how)["train"], release).leaks == []
    # The form hides nothing either.
    leaks = check(load("en-tulu", sample, **how)["test"], sample, config="en-tulu").leaks
    assert [leak.row[2:] for leak in leaks] == tsv(sample / "TULU/ENG-TULU/test.tsv")
    assert len(load("en-mizo", word_list)["test"]) == len(WORD_LIST)


def test_the_prompts_of_a_real_word_list_pass_check():
    require_corpora()
    source = {"path": str(CORPORA / "gatitos/en_lus.tsv"), "header": False}
    config = {"languages": ["en", "lus"], "sources": [source], "split": {"validation": 400, "test": 1200}}
    out = build(recipe({"en-mizo": config})).out
    result = check(load("en-mizo", out, format="messages", both_directions=True)["train"], out)
    assert (result.rows, result.leaks) == (1600, [])


def test_a_split_holds_the_configs_that_have_it():
    rows = pairs(9)
    build(
        recipe(
            {"en-tulu": {"train": rows[:3]}, "en-kn": {"languages": ["en", "kn"], "train": rows[3:7], "test": rows[7:]}}
        )
    )
    assert load(["en-tulu", "en-kn"], "out").num_rows == {"train": 7, "test": 2}


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        ("en-lus", {}, "did you mean 'en-mizo'"),
        ("tcy-en", {}, "did you mean 'en-tulu'"),
        ([], {}, "list of configs is empty"),
        ("en-tulu", {"format": "message"}, "did you mean 'messages'"),
        ("en-tulu", {"template": "{source}"}, "takes no template"),
        ("en-tulu", {"format": "messages", "template": "Translate"}, "lacks {source}"),
        ("en-tulu", {"format": "messages", "template": "{source} {target}"}, "has {target}; choose from"),
        ("en-tulu", {"format": "messages", "template": "{source} }"}, "literal brace twice"),
        ("mono-mizo", {"format": "messages"}, "mono-mizo is monolingual"),
        ("mono-mizo", {"both_directions": True}, "mono-mizo is monolingual"),
        (["en-mizo", "mono-mizo"], {}, "mono-mizo is monolingual"),
        ("en-tulu", {"revision": "v1"}, "local folder, so it has no revision"),
    ],
)
def test_a_wrong_request_is_named(sample, config, options, message):
    with pytest.raises(InputError, match=message):
        load(config, sample, **options)


_COLLATE = """
import json, sys
from transformers import AutoTokenizer, DataCollatorForSeq2Seq
from mi_kh_tulu_dataset import load

tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
tokenizer.chat_template = "{% for turn in messages %}{{ turn.role }}: {{ turn.content }} {% endfor %}"
encoders = {
    "translation": lambda row: tokenizer(row["translation"]["en"], text_target=row["translation"]["lus"]),
    "prompt_completion": lambda row: tokenizer(row["prompt"], text_target=row["completion"]),
    "messages": lambda row: tokenizer.apply_chat_template(row["messages"], return_dict=True),
}
texts = {}
for format, encode in encoders.items():
    train = load("en-mizo", sys.argv[1], format=format, streaming=format == "messages", cache_dir="cache")["train"]
    rows = list(train.map(encode, remove_columns=train.column_names).take(4))
    batch = DataCollatorForSeq2Seq(tokenizer)(rows)
    tensors = [batch["input_ids"]] if format == "messages" else [batch["input_ids"], batch["labels"].clamp(min=0)]
    texts[format] = [tokenizer.batch_decode(tensor, skip_special_tokens=True) for tensor in tensors]
print(json.dumps(texts))
"""


def test_a_batch_goes_through_a_real_tokenizer_and_collator():
    require(find_spec("transformers") and find_spec("torch"), "needs the `embeddings` extra and a tokenizer")
    rows = [
        ("Good night", "Muan takin mu rawh"),
        ("Thank you", "Ka lawm e"),
        ("Come here now", "Lo kal rawh"),
        ("Water", "Tui"),
    ]
    build(recipe({"en-mizo": {"languages": ["en", "lus"], "train": rows}}))
    # This leaves the stand-in Hub, to download the tokenizer by name.
    run = process("-c", _COLLATE, "out", module=None, env=outer_environment())
    assert run.status == 0, run.err
    sources, targets = map(list, zip(*rows, strict=True))
    prompts = [f"Translate from English into Mizo: {source}" for source in sources]
    texts = {name: [[text.strip() for text in column] for column in columns] for name, columns in run.json.items()}
    assert texts["translation"] == [sources, targets]
    assert texts["prompt_completion"] == [prompts, targets]
    assert texts["messages"] == [[f"user: {p} assistant: {t}" for p, t in zip(prompts, targets, strict=True)]]
