import copy

import numpy as np

from simstudy.digests import seed_from
from simstudy.scenarios.streams import streams

NAMES = [(2015, "trial", 600, replicate) for replicate in range(500)]


def test_each_stream_is_numpys_for_the_same_seed():
    for names, generator in zip(NAMES, streams(NAMES)):
        assert generator.bit_generator.state == np.random.default_rng(seed_from(*names)).bit_generator.state


def test_a_stream_spawns_and_is_copied_as_numpys_is():
    (ours,) = streams(NAMES[:1])
    theirs = np.random.default_rng(seed_from(*NAMES[0]))
    for _ in range(2):
        assert ours.spawn(1)[0].random() == theirs.spawn(1)[0].random()
    assert copy.deepcopy(ours).random() == theirs.random()
    assert (ours.bit_generator.seed_seq.generate_state(3) == theirs.bit_generator.seed_seq.generate_state(3)).all()
