"""A type for kernels that holds one bit in each of 512 lanes, and takes `&`, `|`, `^` and `~`."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 512
WORDS = LANES // 64
"""In memory, lanes are a row of this many `uint64`."""
Lanes: TypeAlias = Any

_VECTOR = ir.VectorType(ir.IntType(64), WORDS)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES, _ROWS = _LanesType("Lanes"), types.Array(types.uint64, 2, "C")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, _: Any, packed: Any) -> Any:
            values = [builder.extract_value(packed[0], place) for place in range(len(signature.args))]
            if signature.args[0] == _ROWS:  # An array and a row become the row's address.
                rows = builder.bitcast(
                    context.make_array(_ROWS)(context, builder, values[0]).data, _VECTOR.as_pointer()
                )
                values[:2] = [builder.gep(rows, [values[1]])]
            return emit(builder, *values)

        def typed(context: Any, *kinds: Any) -> Any:
            return signature.return_type(types.StarArgTuple.from_types(signature.args)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return decorate


@_instruction(_LANES(_ROWS, types.int64))
def load(builder: Any, row: Any) -> Any:
    return builder.load(row, align=8)


@_instruction(_LANES(_ROWS, types.int64, _LANES))
def store(builder: Any, row: Any, lanes: Any) -> Any:
    builder.store(lanes, row, align=8)
    return lanes


@_instruction(_LANES(types.int64))
def all_lanes(builder: Any, bit: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), builder.neg(bit), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WORDS)(None))


@_instruction(types.boolean(_LANES))
def any_lane(builder: Any, lanes: Any) -> Any:
    words = builder.bitcast(builder.icmp_unsigned("!=", lanes, _VECTOR(None)), ir.IntType(WORDS))
    return builder.icmp_unsigned("!=", words, words.type(0))


def _define(operation: Any, name: str) -> None:
    apply = _instruction(_LANES(_LANES, _LANES))(lambda builder, left, right: getattr(builder, name)(left, right))
    overload(operation)(lambda left, right: (lambda left, right: apply(left, right)) if left == _LANES else None)


for _operation, _name in (operator.and_, "and_"), (operator.or_, "or_"), (operator.xor, "xor"):
    _define(_operation, _name)
_inverted = _instruction(_LANES(_LANES))(lambda builder, lanes: builder.xor(lanes, _VECTOR([-1] * WORDS)))
overload(operator.invert)(lambda lanes: (lambda lanes: _inverted(lanes)) if lanes == _LANES else None)
