"""A first run in half the time, by leaving out work that numba does for programs unlike ours.

This leans on numba's internals, so with a version that it was not tried on, everything compiles in the usual way.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import codegen, compiler, compiler_machinery, lowering, typed_passes, types
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral

from sources.memory import uncollected

IS_TRIED = numba.version_info.short == (0, 68)

_UNUSED_PASSES = {
    *("with_lifting", "inline_closure_likes", "inline_inlinables"),
    *("find_literally", "literal_unroll", "LiteralPropagation"),
}
_signatures: dict[tuple[Any, ...], Any] = {}


class _KernelLibrary(codegen.JITCodeLibrary):
    """Optimised once, whole, and lightly. The loops were tuned by hand, and run no slower for it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:  # So that a helper is dropped once it is inlined.
                function.linkage = "internal"
        tuning = llvm.create_pipeline_tuning_options(speed_level=1)
        tuning.loop_vectorization, tuning.loop_unrolling = True, False
        builder = llvm.create_pass_builder(_machine(*self._codegen.magic_tuple()), tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    """Only kernels are ever run, so a helper is left as plain IR for them to link, and makes no machine code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self._finalized = True


@cache
def _machine(triple: str, processor: str, features: str) -> Any:
    """Vector gathers are slower than single loads on many processors, whatever LLVM believes."""
    features += ",+prefer-no-gather,+prefer-no-scatter" * triple.startswith("x86")
    return llvm.Target.from_triple(triple).create_target_machine(processor, features)


class _Lower(lowering.Lower):
    """Numba spells out an index with dozens of instructions, which LLVM then has to take away again."""

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (element := self._element(array, index)) is None:
            return super().lower_getitem(kind, expression, array, index, signature)
        return self.context.cast(self.builder, self.builder.load(element), self.typeof(array.name).dtype, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (element := self._element(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kinds = self.typeof(value.name), self.typeof(array.name).dtype
        return self.builder.store(self.context.cast(self.builder, self.loadvar(value.name), *kinds), element)

    def _element(self, array: Any, index: Any) -> Any:
        """A pointer to one number of a flat array, or None for any other kind of indexing."""
        kind, by = self.typeof(array.name), self.typeof(index.name)
        is_signed = getattr(by, "signed", True)
        is_flat = isinstance(kind, types.Array) and kind.ndim == 1 and kind.layout == "C" and kind.aligned
        if not (is_flat and isinstance(kind.dtype, types.Integer | types.Float) and isinstance(by, types.Integer)):
            return None
        builder, model, fields = self.builder, self.context.data_model_manager[kind], self.loadvar(array.name)
        at = self.context.cast(builder, self.loadvar(index.name), by, types.intp)
        if is_signed:
            from_the_end = builder.add(at, model.get(builder, fields, "nitems"))
            at = builder.select(builder.icmp_signed("<", at, at.type(0)), from_the_end, at)
        return builder.gep(model.get(builder, fields, "data"), [at], inbounds=True)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "curate_lowering"
    lowering_class = _Lower


class _HelperCompiler(compiler.Compiler):
    library: Any = _HelperLibrary

    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        library = self.library(target.codegen(), "curate")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, name)
            for step, name in pipeline.passes
            if step.name() not in _UNUSED_PASSES
        ]
        return [pipeline]


class KernelCompiler(_HelperCompiler):
    library = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        with uncollected(), _remembering(self.state.typingctx):
            return super().compile_extra(function)

    # Python maps and unmaps a piece of its stack each time that a deep recursion crosses into it. A large frame has it
    # map one piece with room for all the calls below.
    compile_extra.__code__ = compile_extra.__code__.replace(co_stacksize=1 << 16)


@contextmanager
def _remembering(typing: Any) -> Iterator[None]:
    """Work out the type of an operation once, and not wherever it occurs."""
    resolve = typing.resolve_function_type

    def resolve_once(function: Any, args: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, types.Dispatcher):
            return resolve(function, args, keywords)
        key = function, *args
        if _signatures.get(key) is None:
            _signatures[key] = resolve(function, args, keywords)
        return _signatures[key]

    typing.resolve_function_type = resolve_once
    try:
        yield
    finally:
        typing.resolve_function_type = resolve


class Helper(CPUDispatcher):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options | {"nopython": True}, pipeline_class=_HelperCompiler)

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Compile once for all constants, and not once for each. LLVM puts them back."""
        return super().get_call_template(tuple(map(unliteral, args)), keywords)
