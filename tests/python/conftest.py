import functools
import os

import pytest

import wavetile


@pytest.fixture
def device():
    return "gpu" if os.environ.get("WAVETILE_REQUIRE_GPU") == "1" else "cpu"


@pytest.fixture
def align(device):
    return functools.partial(wavetile.align, device=device)
