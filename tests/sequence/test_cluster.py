"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import symcore
from symcore import build, progress
from symcore.resampling import runner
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
        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".") for _ in range(2)]
        file, deadline = tmp_path / "scheduler.json", time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")) and time.monotonic() < deadline:
            time.sleep(0.1)
        client = stack.enter_context(distributed.Client(json.loads(file.read_text())["address"], set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers, scheduler


def test_a_cluster_gives_the_local_result_even_if_a_worker_dies(cluster, cli, tmp_path):
    client, workers, _ = cluster
    command = ["panel", "--permutations", 20, "--format", "json"]
    assert cli(*command, "--scheduler", client.scheduler.address).json == cli(*command).json

    (file := tmp_path / "sites.csv").write_text("site,signs\n" + "x,a b c a b\ny,c a b b a c\nx,b b a\n" * 20)
    names = [word for name in STATISTICS for word in ("--statistic", name)]
    command = ["measure", file, "--column", "signs", *names, "--null", "runs", "--by", "site", "--format", "json"]
    command += ["--permutations", 50]
    assert cli(*command, "--scheduler", client.scheduler.address).json == cli(*command).json

    corpus, shares_at_death = symcore.corpora.load("english-words"), []

    def kill_a_worker(share):
        if share and not shares_at_death:
            shares_at_death.append(share)
            workers[0].kill()

    with progress.listening(kill_a_worker):
        spread = symcore.order(corpus, permutations=20_000, executor=client.get_executor())
    assert shares_at_death[0] < 0.5
    assert len(client.nthreads()) == 1
    local = symcore.order(corpus, permutations=20_000)
    assert spread.null_distribution.tobytes() == local.null_distribution.tobytes()
    assert spread.to_dict() == local.to_dict()


def test_the_faults_of_a_cluster_get_one_line(cluster, cli, caplog):
    client, _, scheduler = cluster
    odd = min(client.nthreads())
    command = ["panel", "--scheduler", client.scheduler.address]
    spoilers = {
        "runs symcore 0.0+other": "import symcore.resampling.cluster as own; own.BUILD = '0.0+other'",
        "has no symcore": "import sys; sys.modules.update({m: None for m in sys.modules if 'symcore' in m})",
        "runs Dask 1.0": "import distributed; distributed.__version__ = '1.0'",
    }
    for problem, spoiler in spoilers.items():
        client.run(exec, spoiler, {}, workers=[odd])
        assert f"the worker {odd} {problem}" in cli(*command).error
    client.retire_workers([odd], close_workers=True)
    client.close()

    with progress.listening(lambda share: share and scheduler.kill()):
        run = cli(*command, "--permutations", 3000)
    assert "the scheduler is lost" in run.error
    assert (run.err.count("\n"), [record for record in caplog.records if record.exc_info]) == (1, [])


def test_a_worker_of_another_build_is_refused(monkeypatch):
    monkeypatch.setattr(runner, "build", iter(["ours", "theirs", "theirs"]).__next__)
    with ThreadPoolExecutor(1) as executor, pytest.raises(symcore.InputError, match="symcore theirs, not ours"):
        symcore.order(symcore.parse("a b c a b"), permutations=9, executor=executor)


def test_the_build_changes_with_the_source_but_not_with_line_ends(tmp_path, monkeypatch):
    def build_of(source, core="0"):
        (tmp_path / "method.py").write_bytes(source)
        monkeypatch.setattr(build._core, "SOURCE_CHECKSUM", core)
        return build.build.__wrapped__()

    monkeypatch.setattr(build, "__file__", str(tmp_path / "build.py"))
    assert build_of(b"1\n") == build_of(b"1\r\n")
    assert len({build_of(b"1\n"), build_of(b"2\n"), build_of(b"1\n", "1")}) == 3


def test_an_unreachable_scheduler_gets_one_line(cli):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{never_listening.getsockname()[1]}"
        assert "no Dask scheduler answers" in cli("panel", "--scheduler", address).error
