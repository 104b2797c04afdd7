import doctest
import sys

import pytest

import simstudy

MODULES = sorted({getattr(simstudy, name).__module__ for name in simstudy.__all__})
EXAMPLES = [test for name in MODULES for test in doctest.DocTestFinder().find(sys.modules[name]) if test.examples]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_examples_give_what_they_show(example, here):
    assert doctest.DocTestRunner().run(example).failed == 0
