"""Vector operations on bytes, which numba's own optimiser does not find. LLVM maps them to any processor.

None checks its bounds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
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
def having(_: Any, flags: Any, at: Any, bits: Any) -> Any:
    """A bit for each of the WINDOW bytes from `at`, set if the byte has any of `bits`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_pointer(context, builder, flags, values[0], values[1], _BYTES), align=1)
        held = builder.and_(loaded, _spread(builder, values[2], _BYTES))
        return builder.bitcast(builder.icmp_unsigned("!=", held, _BYTES(None)), ir.IntType(WINDOW))

    return types.int64(flags, _INDEX, _INDEX), emit


@intrinsic
def masks_to_bytes(_: Any, target: Any, masks: Any) -> Any:
    """Fill WINDOW bytes, so that bit n of byte k is bit k of mask n."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        result = _BYTES(None)
        for bit, mask in enumerate(cgutils.unpack_tuple(builder, values[1])):
            chosen = builder.bitcast(mask, ir.VectorType(ir.IntType(1), WINDOW))
            result = builder.or_(result, builder.select(chosen, _BYTES(1 << bit), _BYTES(None)))
        builder.store(result, _pointer(context, builder, target, values[0], ir.IntType(64)(0), _BYTES), align=1)

    return types.void(target, types.UniTuple(types.int64, len(masks))), emit


def polynomial(size: int, base: int) -> Any:
    """Compiled `f(values, at)`: the 64-bit polynomial in `base` of `size` values, with no loop."""

    @intrinsic
    def evaluate(_: Any, values: Any, at: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
            wide, first = ir.IntType(64), _pointer(context, builder, values, given[0], given[1], _WORDS.element)
            total = wide(0)
            for step in range(size):
                value = builder.zext(builder.load(builder.gep(first, [wide(step)])), wide)
                total = builder.add(total, builder.mul(value, wide(pow(base, size - 1 - step, 1 << 64))))
            return total

        return types.uint64(values, _INDEX), emit

    return evaluate


def minimiser(permutations: Callable[[], np.ndarray]) -> Any:
    """Compiled `f(signature, tokens, at, chosen)`, which takes into a MinHash signature the tokens that a mask chooses.

    The signature stays in registers meanwhile. The permutations are compiled in, so only the first run draws them.
    """

    @intrinsic
    def minimise(_: Any, signature: Any, tokens: Any, at: Any, chosen: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
            drawn, zero = permutations().tolist(), ir.IntType(64)(0)
            vector = ir.VectorType(ir.IntType(32), len(drawn[0]))
            stored = _pointer(context, builder, signature, values[0], zero, vector)
            least = cgutils.alloca_once_value(builder, builder.load(stored, align=4))
            left = cgutils.alloca_once_value(builder, values[3])
            with cgutils.for_range(builder, builder.ctpop(values[3])):
                mask = builder.load(left)
                builder.store(builder.and_(mask, builder.sub(mask, mask.type(1))), left)
                place = builder.add(values[2], builder.cttz(mask, ir.IntType(1)(1)))
                token = builder.load(_pointer(context, builder, tokens, values[1], place, vector.element))
                permuted = builder.add(builder.mul(_spread(builder, token, vector), vector(drawn[0])), vector(drawn[1]))
                so_far = builder.load(least)
                builder.store(builder.select(builder.icmp_unsigned("<", permuted, so_far), permuted, so_far), least)
            builder.store(builder.load(least), stored, align=4)

        return types.void(signature, tokens, _INDEX, _INDEX), emit

    return minimise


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
