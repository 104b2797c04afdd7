import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from simstudy.compiled import kernel
from simstudy.exponential import exponentials
from simstudy.loops import log_product
from simstudy.sharing import shared, sharing
from simstudy.survival.matrices import add_gram


@kernel
def sum_of_logs(x):
    return log_product(x)


def test_the_exponential_is_numpys_to_rounding():
    x = np.r_[np.random.default_rng(0).uniform(-708, 709, 100_000), np.linspace(-1, 1, 10_001)]
    assert_allclose(exponentials(x), np.exp(x), rtol=5e-16)


def test_the_exponential_at_its_ends():
    x = np.array([0, -np.inf, -1e300, -750, 750, 1e300, np.inf, np.nan])
    assert_array_equal(exponentials(x), [1, 0, 0, 0, np.inf, np.inf, np.inf, np.nan])


def test_the_exponential_does_not_depend_on_a_values_place_in_the_array():
    x = np.random.default_rng(0).normal(size=1000)
    assert_array_equal(exponentials(x), [exponentials(x[i : i + 1])[0] for i in range(len(x))])


def test_a_product_far_out_of_range_has_its_logarithm():
    x = 10 ** np.random.default_rng(0).uniform(-100, 140, 1000)
    assert_allclose(sum_of_logs(x), np.log(x).sum(), rtol=1e-13)


@pytest.mark.parametrize(("p", "n"), [(0, 5), (1, 0), (3, 7), (4, 1024), (11, 2500)])
def test_the_gram_matrix_is_numpys(p, n):
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(p, n))
    weight = rng.normal(size=n)
    matrix = np.eye(p)
    add_gram(matrix, columns, weight)
    assert_allclose(matrix, np.eye(p) + (columns * weight) @ columns.T, atol=1e-10)


def test_a_kernel_is_compiled_again_when_one_that_it_calls_in_another_file_changes(here):
    inner = "from simstudy.compiled import step\n@step\ndef inner():\n    return {}\n"
    outer = "from simstudy.compiled import kernel\nfrom inner import inner\n@kernel\ndef outer():\n    return inner()\n"
    (here / "outer.py").write_text(outer + "print(outer())")
    for value in (1, 2):
        (here / "inner.py").write_text(inner.format(value))
        assert int(subprocess.check_output([sys.executable, "-B", "outer.py"])) == value


def test_shared_work_is_done_again_for_an_array_that_has_changed():
    calls = []
    total = shared(lambda x: calls.append(1) or x.sum())
    x = np.ones(3)
    read_only_view = x[:]
    read_only_view.flags.writeable = False
    with sharing():
        assert [total(x), total(x.copy()), total(read_only_view)] == [3, 3, 3]
        x[0] = 2
        assert [total(x), total(read_only_view)] == [4, 4]
    assert len(calls) == 2
