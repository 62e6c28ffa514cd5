import pytest

from pickwell.catalog.formats import read_product
from tests.catalog.samples import write_folder


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return read_product(write_folder(tmp_path_factory.mktemp("small")))
