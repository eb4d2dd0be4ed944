"""The few vector instructions that Numba does not find by itself, as portable LLVM. Only kernels can call them."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

CHUNK = 8
"""Code points in one vector. Most words end within it, and a mask costs less than a loop of unpredictable length."""
LANES = 64
"""Bytes in one vector."""

_BIT, _BYTE, _POINT, _WORD = map(ir.IntType, (1, 8, 32, 64))
_CHUNK, _PAIRS, _BYTES = ir.VectorType(_POINT, CHUNK), ir.VectorType(_WORD, CHUNK // 2), ir.VectorType(_BYTE, LANES)
_OFFSETS = [0x2545F491, 0x4F6CDD1D, 0x1CE4E5B9, 0x3F58476D, 0x133111EB, 0x14D049BB, 0x6659FD93, 0x56E8FEB9]


def _instruction(
    result: Any, *, arrays: int = 0, of: Any = types.uint32
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The function gets a builder, pointers to the data of the first `arrays` arguments, and the rest as 64 bits."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def typed(context: Any, *kinds: Any) -> Any:
            if any(kind.dtype != of or kind.layout != "C" for kind in kinds[:arrays]):
                raise TypeError(f"{emit.__name__} reads contiguous arrays of {of}")

            def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                values = [builder.extract_value(packed[0], place) for place in range(len(kinds))]
                pairs = list(zip(kinds, values, strict=True))
                pointers = [context.make_array(kind)(context, builder, value).data for kind, value in pairs[:arrays]]
                numbers = [context.cast(builder, value, kind, types.int64) for kind, value in pairs[arrays:]]
                return emit(builder, *pointers, *numbers)

            return result(types.StarArgTuple.from_types(kinds)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return decorate


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, name), arguments)


def _repeated(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), builder.trunc(value, kind.element), _POINT(0))
    return builder.shuffle_vector(first, kind(None), ir.VectorType(_POINT, kind.count)(None))


def _chunk(builder: Any, points: Any, start: Any, count: Any) -> Any:
    """Reads no further than `count` code points. The other lanes are zero."""
    address = builder.bitcast(builder.gep(points, [start]), _CHUNK.as_pointer())
    mask = builder.icmp_signed("<", _CHUNK(list(range(CHUNK))), _repeated(builder, count, _CHUNK))
    return _call(builder, "llvm.masked.load.v8i32.p0", _CHUNK, address, _POINT(4), mask, _CHUNK(None))


@_instruction(types.uint64, arrays=1)
def chunk_sum(builder: Any, points: Any, start: Any, count: Any) -> Any:
    """A sum of products of neighbouring code points, each with an offset for its place."""
    pairs = builder.bitcast(builder.add(_chunk(builder, points, start, count), _CHUNK(_OFFSETS)), _PAIRS)
    low, high = builder.and_(pairs, _PAIRS([0xFFFFFFFF] * 4)), builder.lshr(pairs, _PAIRS([32] * 4))
    return _call(builder, "llvm.vector.reduce.add.v4i64", _WORD, builder.mul(low, high))


@_instruction(types.int64, arrays=2)
def unlike_lanes(builder: Any, first: Any, second: Any, first_start: Any, second_start: Any, count: Any) -> Any:
    chunks = _chunk(builder, first, first_start, count), _chunk(builder, second, second_start, count)
    return builder.zext(builder.bitcast(builder.icmp_unsigned("!=", *chunks), _BYTE), _WORD)


@_instruction(types.uint64, arrays=1, of=types.uint8)
def lanes_at_most(builder: Any, values: Any, limit: Any) -> Any:
    """A bit for each of `LANES` bytes that is not above `limit`, which is from 0 to 255."""
    lanes = builder.load(builder.bitcast(values, _BYTES.as_pointer()), align=1)
    return builder.bitcast(builder.icmp_unsigned("<=", lanes, _repeated(builder, limit, _BYTES)), _WORD)


@_instruction(types.int64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, _BIT(0))


@_instruction(types.int64)
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)
