import json

import numpy as np
import pytest

from compute.core.json_stream import NUMBERS, json_pieces


@pytest.mark.parametrize("shape", [(0,), (3,), (NUMBERS + 1,), (5 * NUMBERS, 2), (2, 3 * NUMBERS)])
def test_the_pieces_make_the_whole_result(shape):
    array = np.random.default_rng(0).normal(size=shape)
    result = {
        '"損失"': [{"a": array, "turned": array.T}, {}, []],
        "bad": np.array([np.nan, -np.inf]),
        "n": np.int64(1),
    }
    plain = {
        '"損失"': [{"a": array.tolist(), "turned": array.T.tolist()}, {}, []],
        "bad": [None, None],
        "n": 1,
    }
    assert json.loads(b"".join(json_pieces(result))) == plain
