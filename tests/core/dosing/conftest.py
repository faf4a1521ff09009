import pytest

from tests.core.dosing.simulated import get_trained_model


@pytest.fixture(scope="session")
def model():
    return get_trained_model()
