import pytest

from mmec.memory.store import Store
from mmec.pipeline.files import Files
from mmec.reference.settings import ReferenceSettings
from mmec.runtime.settings import RuntimeSettings


@pytest.fixture(scope="session")
def files():
    return Files(Store(None), RuntimeSettings(), ReferenceSettings())


@pytest.fixture(scope="session")
def grounder(files):
    return files.grounder
