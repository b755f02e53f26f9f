"""Every private or internal name of a library that curate leans on. docs/developing.md says what each is for."""

import pkgutil
import re
from pathlib import Path

import pytest

LEANED_ON = [
    "numba.core.caching:FunctionCache._load_overload",
    "numba.core.cgutils:alloca_once_value",
    "numba.core.cgutils:for_range",
    "numba.core.codegen:JITCodeLibrary._finalize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_functions",
    "numba.core.compiler:Compiler.compile_extra",
    "numba.core.compiler:Compiler.define_pipelines",
    "numba.core.compiler_machinery:register_pass",
    "numba.core.lowering:Lower.lower_getitem",
    "numba.core.lowering:Lower.lower_setitem",
    "numba.core.registry:CPUDispatcher",
    "numba.core.typed_passes:NativeLowering.lowering_class",
    "ray._private.node:Node.start_api_server",
    "ray._private.ray_constants:ENABLE_RAY_CLUSTER",
    "torch._dynamo.config:recompile_limit",
    "torch._inductor.runtime.cache_dir_utils:default_cache_dir",
    "torch.cpu:_is_avx512_bf16_supported",
    "torch.cpu:_is_vnni_supported",
    "torch:Tensor._version",
    "torch:_int_mm",
    "transformers.models.qwen3_5.modeling_qwen3_5:causal_conv1d_fn",
    "transformers.models.qwen3_5.modeling_qwen3_5:torch_chunk_gated_delta_rule",
    "transformers:PreTrainedConfig._attn_implementation",
    "transformers:PreTrainedConfig._experts_implementation",
]


@pytest.mark.parametrize("name", LEANED_ON)
def test_it_is_still_there(name):
    pytest.importorskip(re.split("[.:]", name)[0])
    assert pkgutil.resolve_name(name) is not None


def test_the_source_names_no_other():
    root, listed = Path(__file__).parents[1], " ".join(LEANED_ON).replace(":", ".")
    sources = (
        file.read_text("utf-8")
        for package in ("curation", "sources", "trainer", "generators")
        for file in (root / package).rglob("*.py")
    )
    private = re.compile(
        r"(?<![\w.\"])(?:torch\w*|ray|numba|transformers|peft|datasets|huggingface_hub|openai|typer)(?:\.[a-z]\w*)*\._[a-z]\w*"
    )
    found = {name for source in sources for name in private.findall(source)}
    assert found and not {name for name in found if name not in listed}
