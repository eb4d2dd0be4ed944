"""The few vector instructions that Numba does not find by itself, as portable LLVM. Only kernels can call them."""

import sys
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, raw_memcpy
from numba.extending import intrinsic

CHUNK = 8
"""Code points in one vector. Most words end within it, and a mask costs less than a loop of unpredictable length."""
BYTES = 64
AHEAD = 16
"""How many items in advance a loop should `prefetch`."""
BITS = np.arange(1 << CHUNK)[:, None] >> np.arange(CHUNK) & 1
SET_PLACES = np.argsort(1 - BITS, kind="stable").astype(np.uint8)
"""For each mask of a chunk, a row that begins with the places of its bits."""

_BIT, _BYTE, _POINT, _WORD = map(ir.IntType, (1, 8, 32, 64))
_CHUNK, _PAIRS = ir.VectorType(_POINT, CHUNK), ir.VectorType(_WORD, CHUNK // 2)
_OFFSETS = [0x2545F491, 0x4F6CDD1D, 0x1CE4E5B9, 0x3F58476D, 0x133111EB, 0x14D049BB, 0x6659FD93, 0x56E8FEB9]


def _instruction(result: Any, *elements: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The function gets a builder, pointers to arrays of these `elements`, and its other arguments as 64 bits."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def typed(context: Any, *kinds: Any) -> Any:
            arrays = len(elements)
            wanted = [(element or kind.dtype, "C") for element, kind in zip(elements, kinds, strict=False)]
            if [(kind.dtype, kind.layout) for kind in kinds[:arrays]] != wanted:
                raise TypeError(f"{emit.__name__} takes contiguous arrays of {elements}")

            def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                values = [builder.extract_value(packed[0], place) for place in range(len(kinds))]
                pairs = list(zip(kinds, values, strict=True))
                pointers = [context.make_array(kind)(context, builder, value).data for kind, value in pairs[:arrays]]
                numbers = [context.cast(builder, value, kind, types.int64) for kind, value in pairs[arrays:]]
                value = emit(builder, *pointers, *numbers)
                return context.get_dummy_value() if value is None else value

            return result(types.StarArgTuple.from_types(kinds)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return decorate


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, name), arguments)


def _repeated(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), builder.trunc(value, kind.element), _POINT(0))
    return builder.shuffle_vector(first, kind(None), ir.VectorType(_POINT, kind.count)(None))


def _address(builder: Any, array: Any, start: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [start]), kind.as_pointer())


def _mask(builder: Any, lanes: Any) -> Any:
    return builder.zext(builder.bitcast(lanes, ir.IntType(lanes.type.count)), _WORD)


def _within(builder: Any, values: Any, first: Any, last: Any) -> Any:
    above = builder.sub(values, _repeated(builder, first, values.type))
    return _mask(builder, builder.icmp_unsigned("<=", above, _repeated(builder, builder.sub(last, first), values.type)))


def _chunk(builder: Any, points: Any, start: Any, count: Any) -> Any:
    """Reads no further than `count` code points. The other lanes are zero."""
    address = _address(builder, points, start, _CHUNK)
    mask = builder.icmp_signed("<", _CHUNK(list(range(CHUNK))), _repeated(builder, count, _CHUNK))
    return _call(builder, "llvm.masked.load.v8i32.p0", _CHUNK, address, _POINT(4), mask, _CHUNK(None))


@_instruction(types.uint64, types.uint32)
def chunk_sum(builder: Any, points: Any, start: Any, count: Any) -> Any:
    """A sum of products of neighbouring code points, each with an offset for its place."""
    pairs = builder.bitcast(builder.add(_chunk(builder, points, start, count), _CHUNK(_OFFSETS)), _PAIRS)
    low, high = builder.and_(pairs, _PAIRS([0xFFFFFFFF] * 4)), builder.lshr(pairs, _PAIRS([32] * 4))
    return _call(builder, "llvm.vector.reduce.add.v4i64", _WORD, builder.mul(low, high))


@_instruction(types.int64, types.uint32, types.uint32)
def unlike_lanes(builder: Any, first: Any, second: Any, first_start: Any, second_start: Any, count: Any) -> Any:
    chunks = _chunk(builder, first, first_start, count), _chunk(builder, second, second_start, count)
    return _mask(builder, builder.icmp_unsigned("!=", *chunks))


@_instruction(types.int64, types.uint32)
def points_within(builder: Any, points: Any, start: Any, count: Any, first: Any, last: Any) -> Any:
    """A bit for each of up to `CHUNK` code points that is from `first`, which is not 0, to `last`."""
    return _within(builder, _chunk(builder, points, start, count), first, last)


@_instruction(types.int64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, _BIT(0))


@_instruction(types.int64)
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@_instruction(types.none, None)
def prefetch(builder: Any, values: Any, start: Any) -> None:
    """Start to fetch this part of any array into the processor's cache. It may lie outside."""
    address = _address(builder, values, start, _BYTE)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _POINT(0), _POINT(3), _POINT(1))


@_instruction(types.none, None, None)
def copy(builder: Any, values: Any, out: Any, start: Any, to: Any, count: Any) -> None:
    """Between two arrays of one kind of integer. The C library is twice as quick as a loop on short stretches."""
    assert values.type == out.type
    raw_memcpy(builder, builder.gep(out, [to]), builder.gep(values, [start]), count, out.type.pointee.width // 8)


# The rest read, and write, a whole vector. Their callers see that there is room for it.


@_instruction(types.none, types.uint32, types.uint32, types.uint32)
def look_up_chunk(builder: Any, table: Any, points: Any, out: Any, start: Any, to: Any) -> None:
    """Write the table's entry for each code point of a chunk."""
    entries = _CHUNK(None)
    for lane in range(CHUNK):
        point = builder.zext(builder.load(builder.gep(points, [builder.add(start, _WORD(lane))])), _WORD)
        entries = builder.insert_element(entries, builder.load(builder.gep(table, [point])), _POINT(lane))
    builder.store(entries, _address(builder, out, to, _CHUNK), align=4)


def _listed(builder: Any, lists: Any, row: Any, kind: Any) -> Any:
    """The start of a row of `CHUNK` bytes, as wider numbers."""
    address = _address(builder, lists, builder.mul(row, _WORD(CHUNK)), ir.VectorType(_BYTE, kind.count))
    return builder.zext(builder.load(address, align=1), kind)


@_instruction(types.none, types.uint8, types.uint32, types.uint32)
def pick_points(builder: Any, lists: Any, points: Any, out: Any, row: Any, start: Any, to: Any) -> None:
    """Write the code points of a chunk that stand in the places that a row lists."""
    chunk, picked = builder.load(_address(builder, points, start, _CHUNK), align=4), _CHUNK(None)
    places = _listed(builder, lists, row, _CHUNK)
    for lane in map(_POINT, range(CHUNK)):
        point = builder.extract_element(chunk, builder.extract_element(places, lane))
        picked = builder.insert_element(picked, point, lane)
    builder.store(picked, _address(builder, out, to, _CHUNK), align=4)


@_instruction(types.none, types.uint8, types.int64)
def write_places(builder: Any, lists: Any, out: Any, row: Any, start: Any, to: Any) -> None:
    """Write the first half of a row's places, counted from `start`. No more words can end in a chunk."""
    places = builder.add(_listed(builder, lists, row, _PAIRS), _repeated(builder, start, _PAIRS))
    builder.store(places, _address(builder, out, to, _PAIRS), align=8)


@_instruction(types.uint64, types.int32)
def bits_of(builder: Any, values: Any, start: Any, place: Any) -> Any:
    """The bit in this place of each of 64 numbers."""
    kind = ir.VectorType(_POINT, 64)
    lanes = builder.load(_address(builder, values, start, kind), align=4)
    raised = builder.shl(lanes, _repeated(builder, builder.sub(_WORD(31), place), kind))
    return builder.bitcast(builder.icmp_signed("<", raised, kind(None)), _WORD)


@_instruction(types.uint64, types.uint8)
def eight_bytes(builder: Any, data: Any, start: Any) -> Any:
    """As one number, with the first byte lowest."""
    value = builder.load(_address(builder, data, start, _WORD), align=1)
    return value if sys.byteorder == "little" else builder.bswap(value)


@_instruction(types.int64, types.uint8)
def bytes_within(builder: Any, data: Any, start: Any, first: Any, last: Any) -> Any:
    """A bit for each of `BYTES` bytes that is from `first` to `last`."""
    kind = ir.VectorType(_BYTE, BYTES)
    return _within(builder, builder.load(_address(builder, data, start, kind), align=1), first, last)
