import sys
from typing import Annotated

import typer

from curation.cli.decide import Device, Mix, ModelFolder, Seed
from curation.cli.options import Json
from curation.cli.terminal import err, print_json, say
from curation.defaults import PORT


def command(
    model: ModelFolder,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = PORT,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="Require the key that this environment variable holds.")
    ] = None,
    mix: Mix = None,
    seed: Seed = None,
    device: Device = None,
    json: Json = False,
) -> None:
    """Answer over HTTP with the System One API, until Ctrl-C."""
    from curation.deciders.serving.server import serve

    err.print("Loading the model")
    with serve(model, host=host, port=port, key_env=key_env, mix=mix, seed=seed, device=device) as server:
        if not (server.is_local or key_env):
            err.print("Anyone who can reach this machine can ask the model. --key-env requires a key.", style="yellow")
        print_json({"url": server.url}) if json else say(f"Serving {model} at {server.url}/v1/systemone", "bold green")
        sys.stdout.flush()
        server.wait()
