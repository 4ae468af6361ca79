import pytest

from tests.history.loops import Loop, overnight


@pytest.fixture
def loop(tmp_path):
    return Loop(tmp_path / "shop")


@pytest.fixture(scope="session")
def long_loop(tmp_path_factory):
    return overnight(tmp_path_factory.mktemp("overnight"))
