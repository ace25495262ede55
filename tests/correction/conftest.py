import pytest

from mmec.correction.corrector import Corrector
from mmec.correction.settings import CorrectionSettings
from mmec.runtime.settings import RuntimeSettings


@pytest.fixture(scope="package")
def corrector():
    return Corrector(CorrectionSettings(), RuntimeSettings(device="cpu"))
