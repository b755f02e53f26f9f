"""Serve SmolLM2-Instruct on loopback with Ollama, as the teacher of `teacher_yield.py`.

    python benchmarks/teacher_server.py [--size 1.7B] [--port 11500] [--threads N]

It needs `ollama` on PATH. The first start imports the publisher's own weights, into a folder in curate's cache.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import tenacity
from huggingface_hub import snapshot_download

from sources.io.offline import cache_folder

MODELFILE = '''FROM {weights}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread {threads}
'''


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=["360M", "1.7B"], default="360M")
    parser.add_argument("--port", type=int, default=11500)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()

    name = f"SmolLM2-{args.size}-Instruct"
    home = cache_folder() / "ollama" / name
    os.environ.update(
        OLLAMA_HOST=f"127.0.0.1:{args.port}", OLLAMA_MODELS=str(home / "models"), OLLAMA_NO_CLOUD="1",
        OLLAMA_NUM_PARALLEL="4", OLLAMA_CONTEXT_LENGTH="2048", OLLAMA_KEEP_ALIVE="-1",
    )  # fmt: skip
    with subprocess.Popen(["ollama", "serve"]) as server:
        try:
            if name not in _listing():
                _import(name, home, args.threads)
            print(f"The teacher is http://127.0.0.1:{args.port}/v1", flush=True)
            server.wait()
        finally:
            server.terminate()


@tenacity.retry(stop=tenacity.stop_after_delay(60), wait=tenacity.wait_fixed(1), reraise=True)
def _listing() -> str:
    return subprocess.run(["ollama", "list"], check=True, capture_output=True, text=True).stdout


def _import(name: str, home: Path, threads: int) -> None:
    with tempfile.TemporaryDirectory(dir=home) as folder:
        for file in Path(snapshot_download(f"HuggingFaceTB/{name}", allow_patterns=["*.json", "model.*"])).iterdir():
            if file.is_file():
                shutil.copy(file, folder)  # Ollama follows no symbolic link.
        Path(folder, "Modelfile").write_text(MODELFILE.format(weights=folder, threads=threads))
        subprocess.run(["ollama", "create", name, "--quantize", "q8_0"], check=True, cwd=folder)


if __name__ == "__main__":
    main()
