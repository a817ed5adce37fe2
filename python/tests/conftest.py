import os

import pytest

import dsgseg

BEES = "Bees make honey from nectar. Bees guard their honey. Honey feeds the bees. "
SHIPS = "Ships 🚢 need sails. Ships lower their sails. Sails move the ships."


@pytest.fixture
def text():
    return BEES + SHIPS


@pytest.fixture
def lexical():
    return dsgseg.Segmenter("lexical")


@pytest.fixture(scope="session")
def shipped():
    try:
        return dsgseg.Segmenter("dsg-plus")
    except dsgseg.ModelError as error:
        if os.environ.get("DSGSEG_NEEDS_HUB"):
            raise
        pytest.skip(f"the model hub cannot be reached: {error}")
