"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import symcore
from symcore import progress
from symcore.statistics.registry import STATISTICS

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("default::ResourceWarning", "default::pytest.PytestUnraisableExceptionWarning")


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", "scheduler.json"]
        process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".") for _ in range(2)]
        file, deadline = tmp_path / "scheduler.json", time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")) and time.monotonic() < deadline:
            time.sleep(0.1)
        client = stack.enter_context(distributed.Client(json.loads(file.read_text())["address"], set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


def test_a_cluster_gives_the_local_result_even_if_a_worker_dies(cluster, cli, tmp_path):
    client, workers = cluster
    command = ["panel", "--permutations", 20, "--format", "json"]
    assert cli(*command, "--scheduler", client.scheduler.address).json == cli(*command).json

    (file := tmp_path / "sites.csv").write_text("site,signs\n" + "x,a b c a b\ny,c a b b a c\nx,b b a\n" * 20)
    names = [word for name in STATISTICS for word in ("--statistic", name)]
    command = ["measure", file, "--column", "signs", *names, "--null", "runs", "--by", "site", "--format", "json"]
    command += ["--permutations", 50]
    assert cli(*command, "--scheduler", client.scheduler.address).json == cli(*command).json

    corpus, shares_at_death = symcore.corpora.load("english-words"), []

    def kill_a_worker(share):
        if not shares_at_death:
            shares_at_death.append(share)
            workers[0].kill()

    with progress.listening(kill_a_worker):
        spread = symcore.order(corpus, permutations=20_000, executor=client.get_executor())
    assert shares_at_death[0] < 0.5
    assert len(client.nthreads()) == 1
    local = symcore.order(corpus, permutations=20_000)
    assert spread.null_distribution.tobytes() == local.null_distribution.tobytes()
    assert spread.to_dict() == local.to_dict()


def test_an_unreachable_scheduler_gets_one_line(cli):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{never_listening.getsockname()[1]}"
        assert "no Dask scheduler answers" in cli("panel", "--scheduler", address).error
