"""symcore from several Python threads, and in forked children."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import matplotlib as mpl
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import symcore
from symcore.concurrency import one_blas_thread


def printed(script, *arguments):
    child = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=300)
    assert child.returncode == 0, child.stderr
    return child.stdout.splitlines()


def test_first_calls_from_many_threads():
    script = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import symcore

text = "a b c a b d\\nb c a a d\\nd a b c c\\n" * 9
def shown(method, **options):
    result = getattr(symcore, method)(symcore.parse(text), permutations=9, **options)
    return repr(result), result.to_dict(), result._repr_html_(), result.plot()

calls = [lambda name=name: getattr(symcore, name) for name in symcore.__all__]
calls += [lambda name=name: shown(name) for name in ("order", "pairs", "similarity", "semantic")]
together = threading.Barrier(len(calls))
sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(len(calls)) as pool:
    print(len(list(pool.map(lambda call: (together.wait(), call()), calls))) - len(symcore.__all__))
"""
    assert printed(script) == ["4"]


def test_the_last_thread_to_leave_restores_blas():
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    symcore.semantic  # noqa: B018
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_plots_from_several_threads_are_the_same_and_leave_the_settings(tmp_path):
    result, together = symcore.order(symcore.parse("a b c a b"), permutations=9), Barrier(4)
    result.plot(tmp_path / "alone.svg")
    before = dict.copy(mpl.rcParams)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: (together.wait(), result.plot(tmp_path / f"{number}.svg")), range(4)))
    assert dict.copy(mpl.rcParams) == before
    assert len({file.read_bytes() for file in tmp_path.iterdir()}) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_works_or_fails_at_once(tmp_path):
    (tmp_path / "sites.csv").write_text("site,signs\n" + "x,a b c a b\ny,c a b b a c\n" * 20)
    script = """
import multiprocessing, sys
from concurrent.futures import ProcessPoolExecutor
import polars, symcore

def read():
    return symcore.read(sys.argv[1], column="signs")

def in_child(call):
    with fork.Pool(1) as pool:
        try:
            pool.apply_async(eval, (call, {})).get(60)
            print("works")
        except symcore.InputError as error:
            print("refused" if '"spawn"' in str(error) else error)

fork, own = multiprocessing.get_context("fork"), "(main := __import__('__main__'))"
in_child(f"{own}.read().texts")
corpus = read()
for call in "read()", "symcore.pairs(main.corpus)", "symcore.order(main.corpus, by='site')":
    in_child(f"{own}.{call}")
in_child(f"repr({own}.symcore.order(main.corpus, permutations=9))")
with ProcessPoolExecutor(1, fork) as executor:
    for method in symcore.order, symcore.pairs, symcore.frequency:
        local = method(corpus, permutations=9).to_dict()
        print(method(corpus, permutations=9, executor=executor).to_dict() == local)
"""
    expected = ["works", "refused", "refused", "refused", "works", *["True"] * 3]
    assert printed(script, tmp_path / "sites.csv") == expected
