"""Vector operations on bytes, which numba's own optimiser does not find. LLVM maps them to any processor.

None checks its bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

WINDOW, LANES = 64, 16

_BYTES, _WORDS = ir.VectorType(ir.IntType(8), WINDOW), ir.VectorType(ir.IntType(32), LANES)
_INDEX = types.int64


def _pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, to: Any) -> Any:
    return builder.bitcast(builder.gep(context.make_array(kind)(context, builder, array).data, [at]), to.as_pointer())


def _spread(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _reduce(builder: Any, operation: str, vector: Any) -> Any:
    kind = ir.FunctionType(_WORDS.element, [_WORDS])
    function = builder.module.declare_intrinsic(f"llvm.vector.reduce.{operation}.v{LANES}i32", fnty=kind)
    return builder.zext(builder.call(function, [vector]), ir.IntType(64))


@intrinsic
def between(_: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each of the WINDOW bytes from `at`, set if the byte is from `low` to `high`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, start, least, most = values
        loaded = builder.load(_pointer(context, builder, text, array, start, _BYTES), align=1)
        above = builder.sub(loaded, _spread(builder, least, _BYTES))
        inside = builder.icmp_unsigned("<=", above, _spread(builder, builder.sub(most, least), _BYTES))
        return builder.bitcast(inside, ir.IntType(WINDOW))

    return types.int64(text, _INDEX, _INDEX, _INDEX), emit


@intrinsic
def copy_window(_: Any, source: Any, at: Any, target: Any, to: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        loaded = builder.load(_pointer(context, builder, source, values[0], values[1], _BYTES), align=1)
        builder.store(loaded, _pointer(context, builder, target, values[2], values[3], _BYTES), align=1)

    return types.void(source, _INDEX, target, _INDEX), emit


@intrinsic
def hash_word(_: Any, text: Any, at: Any, factors: Any, start: Any) -> Any:
    """For LANES letters in lower case: their dot product with odd `factors`, and a bit for each that has a factor."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrow = ir.VectorType(ir.IntType(8), LANES)
        loaded = builder.load(_pointer(context, builder, text, values[0], values[1], narrow), align=1)
        chars = builder.or_(builder.zext(loaded, _WORDS), _WORDS(32))
        weights = builder.load(_pointer(context, builder, factors, values[2], values[3], _WORDS), align=4)
        bits = builder.shl(builder.and_(weights, _WORDS(1)), builder.and_(chars, _WORDS(31)))
        results = _reduce(builder, "add", builder.mul(chars, weights)), _reduce(builder, "or", bits)
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(types.int64, 2)(text, _INDEX, factors, _INDEX), emit


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The place of the lowest bit set, or 64."""
    return types.int64(types.int64), lambda context, builder, _, values: builder.cttz(values[0], ir.IntType(1)(0))


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to load the element at this flat position."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        number, pointer = ir.IntType(32), _pointer(context, builder, array, values[0], values[1], ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [pointer, *map(number, (0, 3, 1))]
        )

    return types.void(array, _INDEX), emit
