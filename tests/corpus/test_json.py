import json

import numpy as np
import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st
from saving import texts

from mi_kh_tulu import InputError
from mi_kh_tulu.arrays import read_only
from mi_kh_tulu.corpus.json.parser import JsonError, json_leaves
from mi_kh_tulu.corpus.streams.scanning import is_utf8

TEXT = st.text() | st.text('ab"\\/\n\x00ಕé😀', max_size=30)
SCALARS = st.none() | st.booleans() | st.floats() | st.integers() | TEXT
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=15)


def parsed(text):
    data = text.encode()
    leaves = json_leaves(read_only(data), np.array([0]), np.array([len(data)]))
    return [
        (leaves.paths[field], value)
        for field, value in zip(leaves.fields, leaves.strings().to_pylist(), strict=True)
        if value
    ]


def plainly(value, path=(), is_in_list=False):
    if isinstance(value, dict):
        return [leaf for key, inner in value.items() for leaf in plainly(inner, (*path, key))]
    if isinstance(value, list):
        return [leaf for inner in value for leaf in plainly(inner, path, True)]
    is_number = type(value) is int or (type(value) is float and np.isfinite(value))
    text = json.dumps(value) if is_number and not is_in_list else value
    return [(path, text)] if isinstance(text, str) and text else []


@given(st.dictionaries(TEXT, VALUES, max_size=4), st.booleans(), st.sampled_from([None, 1]))
def test_whatever_json_dumps_writes_is_read(record, ensure_ascii, indent):
    assert parsed(json.dumps(record, ensure_ascii=ensure_ascii, indent=indent)) == plainly(record)


@given(
    st.lists(st.sampled_from([*'{}[],: "\\', '"a"', '"a":', "1 ", "null", "nul", "\\u00e9"]), min_size=1, max_size=9)
)
def test_what_json_loads_refuses_is_refused(parts):
    text = "".join(parts).strip() or "1"
    try:
        json.loads(text)
    except ValueError:
        with pytest.raises(JsonError):
            parsed(text)
    else:
        parsed(text)


def test_any_number_of_keys_and_values_fits():
    record = {f"k{number}": ["a"] * 3 for number in range(5000)}
    assert parsed(json.dumps(record, separators=",:")) == plainly(record)


@given(
    st.lists(
        st.sampled_from(
            [
                b"a",
                *(bytes([byte]) for byte in b"\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xe1\xed\xf0\xf4\xf5"),
                "ಕ😀é".encode() * 9,
            ]
        )
    )
)
def test_utf8_is_what_python_decodes(parts):
    data = b"".join(parts)
    assert is_utf8(read_only(data)) == (data.decode(errors="ignore").encode() == data)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"a": "x"}\n\n{"a": "x\n{"a": "y"}\n', "line 3: not valid JSON .it ends too early"),
        ("a.jsonl", '{"a": "x"}\n{"a": "\\q"}\n', "line 2: .*backslash"),
        ("a.jsonl", '{"a": "x"}\n{"a": "x"}{"a": "y"}\n', "line 2: .*more follows"),
        ("a.jsonl", "{'a': 'x'}\n{'a': 'y'}\n", "line 1: .*double quotes"),
        ("a.jsonl", '{"a": "x"}\n' + "[" * 500 + "]" * 500, "line 2: .*nested more than 200"),
        ("a.json", '[\n{"a": "x"},\n{"a" "y"}\n]', "line 3: .*colon"),
        ("a.json", '[\n{"a": "x"},\n{"a": "y"', "line 3: .*ends before its list"),
        ("a.json", '[\n"a"\n]\n"b"', "line 4: .*more follows"),
        ("a.json", '{"data": [\n{"a": "x"},\n{"a": y}\n]}', "line 3: .*value is expected"),
        ("a.json", '{"data": [\n{"a": "x"}\n] "b"}', "line 3: .*comma"),
        ("a.json", '{"data": [\n{"a": "x"},\n', "line 1: .*not closed"),
        ("a.json", b'[\n"a",\n"\xff"]', "line 3: not UTF-8"),
    ],
)
def test_malformed_json_is_an_error_that_names_its_line(name, content, message):
    with pytest.raises(InputError, match=message):
        texts(write(name, content))
