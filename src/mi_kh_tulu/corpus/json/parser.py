"""Find every value in JSON texts, whatever their shape, in one compiled pass.

Arrow's reader needs one schema for all rows, and refuses half an emoji and mixed types.
"""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, read_only, scratch, signed, unsigned
from mi_kh_tulu.corpus.json.strings import BAD_ESCAPE, QUOTE, SLACK, as_words, copy_string
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, numbered

_MOST_DEPTH = 200
_MOST_POSITIONS = 1000
_FINE, _FULL, _UNCLOSED, _BAD_STRING, _NO_VALUE, _NO_KEY, _NO_COLON, _NO_COMMA, _EXTRA, _TOO_DEEP = range(10)
_PROBLEMS = {
    _UNCLOSED: "it ends too early",
    _BAD_STRING: "a backslash starts no escape",
    _NO_VALUE: "a value is expected",
    _NO_KEY: "a name in double quotes is expected",
    _NO_COLON: "a colon is expected",
    _NO_COMMA: "a comma is expected",
    _EXTRA: "more follows the value",
    _TOO_DEEP: f"it is nested more than {_MOST_DEPTH} deep",
}
_WORDS = read_only(b"true false null NaN Infinity -Infinity ")
_PARENT, _KEY_START, _KEY_END = range(3)
_ROOT = 0


class JsonError(Exception):
    def __init__(self, row: int, offset: int, problem: str) -> None:
        self.row, self.offset, self.problem = row, offset, f"not valid JSON ({problem})"


def json_leaves(data: Array, starts: Array, ends: Array, *, skip_invalid: bool = False) -> Leaves:
    """The values of the JSON texts `data[starts[i] : ends[i]]`, each of which is a row.

    `null`, `true`, `NaN` and `[]` are empty values. Numbers in lists, which are token ids or vectors, are left out.
    """
    starts, ends = np.array(starts, np.int64), np.array(ends, np.int64)
    size = int((ends - starts).sum())
    out, keys = scratch(size + SLACK, np.uint8), scratch(size + SLACK, np.uint8)
    most_values, most_fields = size // 32 + len(starts), 128
    while True:
        values = scratch(3 * most_values, np.int64).reshape(3, most_values)
        fields, slots = np.zeros((most_fields, 3), np.int64), np.zeros(4 * most_fields, np.int32)
        stack = np.empty((_MOST_DEPTH, 2), np.int64)
        status, row, offset, count, field_count = _parse(
            data, as_words(data), starts, ends, skip_invalid, out, as_words(out), keys, values, fields, slots, stack
        )
        if status != _FULL:
            break
        if field_count == most_fields:
            most_fields *= 16
        else:
            most_values *= 4
    if status != _FINE:
        raise JsonError(row, offset, _PROBLEMS[status])
    paths: list[FieldPath] = [()]
    for parent, start, end in fields[1:field_count].tolist():
        paths.append((*paths[parent], numbered(-start - 1) if start < 0 else keys[start:end].tobytes().decode()))
    value_ends, rows, owners = values[:, :count]
    return Leaves(read_only(out.data), np.append(0, value_ends)[:-1], value_ends, rows, owners, paths)


@kernel
def skip_spaces(data: Array, at: int, end: int) -> int:
    while at < end and data[unsigned(at)] <= ord(" "):
        at += 1
    return at


@kernel
def _field(parent: int, key: Array, position: int, keys: Array, fields: Array, slots: Array, count: int) -> int:
    """The number of a member of `parent`, by key or else by position from 1. It is `count` if the field is new."""
    mixed = unsigned(parent * _MOST_POSITIONS + position)
    for byte in key:
        mixed = mixed * unsigned(31) + unsigned(byte)
    slot = signed((mixed * unsigned(0x9E3779B97F4A7C15)) >> unsigned(33)) & (len(slots) - 1)
    while slots[slot]:
        field = slots[slot]
        start, end = fields[field, _KEY_START], fields[field, _KEY_END]
        if fields[field, _PARENT] == parent and (start == -position if position else start >= 0):
            is_same = position > 0 or end - start == len(key)
            for at in range(len(key) if is_same else 0):
                is_same &= keys[start + at] == key[at]
            if is_same:
                return signed(field)
        slot = (slot + 1) & (len(slots) - 1)
    used = fields[count - 1, _KEY_END]
    for at in range(len(key)):
        keys[used + at] = key[at]
    slots[slot], fields[count, _PARENT] = count, parent
    fields[count, _KEY_START], fields[count, _KEY_END] = -position if position else used, used + len(key)
    return count


@kernel
def _end_of_word(data: Array, at: int, end: int) -> int:
    """Where `true`, `NaN` or the like ends, or `at` if none starts there."""
    length = 0
    for byte in _WORDS:
        if byte == ord(" "):
            if length > 0:
                return at + length
            length = 0
        elif length >= 0:
            length = length + 1 if at + length < end and data[at + length] == byte else -1
    return at


@kernel
def _end_of_number(data: Array, at: int, end: int) -> int:
    start, has_digit = at, False
    while at < end:
        byte = data[unsigned(at)]
        if ord("0") <= byte <= ord("9"):
            has_digit = True
        elif not (
            byte == ord("-") or (has_digit and (byte == ord(".") or byte == ord("+") or byte | 0x20 == ord("e")))
        ):
            break
        at += 1
    return at if has_digit else start


@kernel
def _parse(
    data: Array,
    words: Array,
    starts: Array,
    ends: Array,
    skip_invalid: bool,
    out: Array,
    out_words: Array,
    keys: Array,
    values: Array,
    fields: Array,
    slots: Array,
    stack: Array,
) -> tuple[int, int, int, int, int]:
    """`values` gets each value's end in `out`, its row and its field. `stack` holds the open objects and lists: the
    field of each, and how many items a list has had, or -1 for an object.
    """
    count, field_count, written = 0, 1, 0
    for row in range(len(starts)):
        end = ends[row]
        at = skip_spaces(data, starts[row], end)
        if at == end:
            continue
        status, depth, count_before, written_before = _FINE, 0, count, written
        while status == _FINE:
            if count == values.shape[1] or field_count == len(fields):
                return _FULL, row, at, count, field_count
            # The name or position of the next value.
            field = stack[depth - 1, 0] if depth else _ROOT
            is_in_list = depth > 0 and stack[depth - 1, 1] >= 0
            if depth and not is_in_list:
                if at == end or data[unsigned(at)] != QUOTE:
                    status = _NO_KEY
                    break
                at, key_end = copy_string(data, words, at + 1, end, out, out_words, written)
                at = skip_spaces(data, at, end)
                if key_end < 0 or at == end or data[unsigned(at)] != ord(":"):
                    status = _BAD_STRING if key_end == BAD_ESCAPE else _NO_COLON
                    break
                at = skip_spaces(data, at + 1, end)
                field = _field(field, out[written:key_end], 0, keys, fields, slots, field_count)
            elif depth == 1:  # A row that is a list is a row of cells.
                stack[0, 1] = min(stack[0, 1] + 1, _MOST_POSITIONS)
                field = _field(_ROOT, out[:0], stack[0, 1], keys, fields, slots, field_count)
            field_count += field == field_count
            # The value itself.
            byte, is_wanted = data[unsigned(at)] if at < end else 0, True
            if byte == QUOTE:
                at, string_end = copy_string(data, words, at + 1, end, out, out_words, written)
                if string_end < 0:
                    status = _BAD_STRING if string_end == BAD_ESCAPE else _UNCLOSED
                    break
                written = string_end
            elif byte == ord("{") or byte == ord("["):
                at = skip_spaces(data, at + 1, end)
                if at == end or data[unsigned(at)] != byte + 2:  # The closing bracket.
                    if depth == len(stack):
                        status = _TOO_DEEP
                        break
                    stack[depth, 0], stack[depth, 1] = field, -1 if byte == ord("{") else 0
                    depth += 1
                    continue
                at += 1
            else:
                after = _end_of_number(data, at, end)
                is_wanted = after == at or depth == 1 or not is_in_list
                for place in range(at, after if is_wanted else at):
                    out[written] = data[place]
                    written += 1
                after = after if after > at else _end_of_word(data, at, end)
                if after == at:
                    status = _NO_VALUE
                    break
                at = after
            values[0, count], values[1, count], values[2, count] = written, row, field
            count += is_wanted
            # What it closes, up to the next comma.
            at = skip_spaces(data, at, end)
            while depth and at < end and data[unsigned(at)] == (ord("}") if stack[depth - 1, 1] < 0 else ord("]")):
                at, depth = skip_spaces(data, at + 1, end), depth - 1
            if not depth:
                status = _FINE if at == end else _EXTRA
                break
            if at == end or data[unsigned(at)] != ord(","):
                status = _NO_COMMA
                break
            at = skip_spaces(data, at + 1, end)
        if status != _FINE:
            if not skip_invalid:
                return _UNCLOSED if at >= end else status, row, at, count, field_count
            count, written = count_before, written_before
    return _FINE, 0, 0, count, field_count
