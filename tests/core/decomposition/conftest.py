import numpy as np
import pytest


@pytest.fixture
def flows():
    """301 months of seasonal log-normal flows."""
    season = np.sin(2 * np.pi * np.arange(301) / 12)
    return 40 * np.exp(0.8 * season + 0.4 * np.random.default_rng(1).normal(size=301))


@pytest.fixture
def tones():
    """A constant and three sinusoids, slowest first."""
    months = np.arange(480) + 0.5
    return np.array(
        [
            np.full(480, 5.0),
            *(amplitude * np.cos(2 * np.pi * months / period) for amplitude, period in ((3, 12), (2, 4), (0.3, 2.5))),
        ]
    )
