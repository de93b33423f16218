"""Real processes, each forked from a server that has the libraries imported and knows only a loopback Hub."""

import json
import os
import socket
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.subprocesses.loopback_hub import LoopbackHub

SECONDS_TO_HANG = 600


@dataclass
class Outcome:
    status: int
    output: str
    connections: list

    @property
    def value(self):
        """What the process printed last, as JSON."""
        assert self.status == 0, self.output
        return json.loads(self.output.splitlines()[-1])


class Python:
    """Runs code in new processes. Keywords become its variables."""

    def __init__(self, server, home, env):
        self.server, self.home, self.env = server, home, env

    def __call__(self, code, env=None, cwd=None, **names):
        return self.together(code, [env or {}], cwd, **names)[0]

    def command(self, *argv, env=None):
        return self("from hf_relex.cli.main import main; main(argv)", env, argv=argv)

    def ranks(self, code, env=None, **names):
        """Two processes as a launcher starts them, but with none to end one when the other fails."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1]), "WORLD_SIZE": "2"}
        ranks = [group | {"RANK": rank, "LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": "2"} | (env or {}) for rank in "01"]
        return self.together(code, ranks, None, **names)

    def together(self, code, envs, cwd, **names):
        folders = [Path(mkdtemp(dir=self.home)) for _ in envs]
        requests = [
            {
                "code": textwrap.dedent(code),
                "names": names,
                "env": env | {"CONNECTIONS_FILE": str(folder / "connections")},
                "cwd": cwd or folder,
                "output": folder / "output",
            }
            for env, folder in zip(envs, folders, strict=True)
        ]
        for folder in folders:
            (folder / "connections").touch()
        print(json.dumps(requests, default=str), file=self.server.stdin, flush=True)
        return [
            Outcome(status, (folder / "output").read_text("utf-8"), (folder / "connections").read_text().splitlines())
            for status, folder in zip(json.loads(self.server.stdout.readline()), folders, strict=True)
        ]


@contextmanager
def _python(endpoint, home):
    inherited = ("PATH", "LD_LIBRARY_PATH", "TMPDIR")
    env = {name: os.environ[name] for name in inherited if name in os.environ} | {
        "HOME": str(home),
        "HF_HOME": str(home / "hf"),
        "HF_ENDPOINT": endpoint,
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "CUDA_VISIBLE_DEVICES": "",
        "OMP_NUM_THREADS": "1",
        "TOKENIZERS_PARALLELISM": "false",
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "PYTHONWARNINGS": "ignore:resource_tracker",  # a forked child ends by `os._exit`, so leaves it tqdm's lock
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "CONNECTIONS_FILE": str(home / "connections"),
    }
    command = [sys.executable, "-P", Path(__file__).with_name("fork_server.py"), str(SECONDS_TO_HANG)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, text=True) as server:
        yield Python(server, home, env)


@pytest.fixture(scope="session")
def hub():
    with LoopbackHub() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def python(hub, tmp_path_factory):
    with _python(hub.url, tmp_path_factory.mktemp("home")) as python:
        yield python


@pytest.fixture(scope="session")
def cut_off_python(tmp_path_factory):
    """Its Hub is a port that is taken, but on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with _python(f"http://127.0.0.1:{closed.getsockname()[1]}", tmp_path_factory.mktemp("home")) as python:
            yield python


@pytest.fixture(scope="session")
def short_run(tiny_encoder, make_encoder, toy_records, tmp_path_factory):
    """The arguments of a few steps of either model: 21 training texts in batches of 8, and 7 to validate and test."""
    folder = tmp_path_factory.mktemp("short")
    files = {}
    for split, records in {
        "train": toy_records[:21],
        "validation": toy_records[24:31],
        "test": toy_records[32:39],
    }.items():
        files[f"{split}_file"] = str(folder / f"{split}.jsonl")
        Path(files[f"{split}_file"]).write_text("\n".join(map(json.dumps, records)))
    steady_encoder = make_encoder(hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)

    def short_run(task, output_dir, dropout=True, **settings):
        if task == "triple-extraction":
            config, dropouts = {"head_size": 16}, ["head_dropout"]
        else:
            config, dropouts = {"num_filters": 16}, ["word_dropout", "input_dropout", "output_dropout"]
        defaults = {
            "output_dir": str(output_dir),
            "model_name_or_path": tiny_encoder if dropout else steady_encoder,
            "config_overrides": config if dropout else config | dict.fromkeys(dropouts, 0),
            "num_train_epochs": 2,
            "per_device_train_batch_size": 8,
            "learning_rate": 3e-3,
            "bf16": False,
            "disable_tqdm": True,
        }
        return files | defaults | settings

    return short_run
