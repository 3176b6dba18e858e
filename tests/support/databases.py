"""The databases that the store and the loop are tested on."""

import pytest


@pytest.fixture(params=["sqlite"])
def database(request):
    """The settings that choose an empty database."""
    return {}
