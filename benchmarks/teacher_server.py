"""Serve SmolLM2-Instruct on loopback with llama.cpp, as the teacher of `teacher_yield.py`.

    python benchmarks/teacher_server.py [--size 1.7B] [--port 8080] [--threads N]

It needs `llama-server` and `llama-quantize` on PATH, and `pip install gguf`. The first start converts the publisher's
own weights to four bits, so that every machine serves the same model.
"""

import argparse
import json
import os
import subprocess
from pathlib import Path

from sources.io.offline import cache_folder


def convert(source: Path, target: Path) -> None:
    import gguf
    from safetensors import safe_open

    config = json.loads((source / "config.json").read_text())
    layers, heads, shared = (config[f"num_{part}"] for part in ("hidden_layers", "attention_heads", "key_value_heads"))
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((source / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    with safe_open(source / "model.safetensors", "pt") as weights:
        for name in weights.keys():  # noqa: SIM118
            tensor = weights.get_tensor(name)
            # llama.cpp rotates neighbouring pairs of a head's dimensions, where transformers rotates its two halves.
            if count := {"q_proj": heads, "k_proj": shared}.get(name.split(".")[-2]):
                tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            tensor = tensor.half() if tensor.ndim == 2 else tensor.float()
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=["360M", "1.7B"], default="1.7B")
    parser.add_argument("--port", default="8080")
    parser.add_argument("--threads", default=str(os.cpu_count()))
    args = parser.parse_args()

    name = f"SmolLM2-{args.size}-Instruct"
    model = cache_folder() / f"{name}-Q4_0.gguf"
    if not model.exists():
        from huggingface_hub import snapshot_download

        source = snapshot_download(f"HuggingFaceTB/{name}", allow_patterns=["*.json", "model.safetensors"])
        whole, partial = model.with_suffix(".f16"), model.with_suffix(".partial")
        model.parent.mkdir(parents=True, exist_ok=True)
        convert(Path(source), whole)
        subprocess.run(["llama-quantize", whole, partial, "Q4_0", args.threads], check=True)
        whole.unlink()
        partial.rename(model)
    flags = f"--alias {name} --host 127.0.0.1 --port {args.port} --threads {args.threads} --parallel 8 --ctx-size 16384"
    os.execvp("llama-server", ["llama-server", "--model", str(model), *flags.split()])


if __name__ == "__main__":
    main()
