import math

import pytest
from hypothesis import HealthCheck, settings

from posets import kernels

settings.register_profile(
    "podom", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("podom")


@pytest.fixture(params=["interpreted", "compiled"])
def each_way(request, monkeypatch):
    """Run the kernels in the interpreter, which checks every index, and then compiled."""
    if request.param == "interpreted":
        monkeypatch.setattr(kernels, "_compiled", {})
    monkeypatch.setattr(kernels, "SMALL_ARRAY", math.inf)
    monkeypatch.setattr(
        kernels, "_interpreter_seconds_left", math.inf if request.param == "interpreted" else 0
    )
