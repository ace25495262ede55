import threading

import numpy as np

from mmec.geometry import Box
from mmec.regions.sam import Sam
from mmec.runtime.hub import SAM
from mmec.runtime.settings import RuntimeSettings
from mmec.runtime.turns import Turns
from support.demo import pointing_frame


def test_urgent_work_cuts_a_run_short_and_both_get_the_right_result():
    sam, turns = Sam.load(SAM, 512, RuntimeSettings(device="cpu")), Turns()
    image, areas = pointing_frame().image, [Box(0, 0, 640, 480), Box(0, 0, 300, 300)]
    expected = [sam.view(image, area).looks for area in areas]
    began, events, patient = threading.Event(), [], []

    def job():
        events.append("patient")
        began.set()
        for _ in range(50 if len(events) == 1 else 1):  # The first try cannot end in time.
            view = sam.view(image, areas[0])
        return view

    thread = threading.Thread(target=lambda: patient.append(turns.last(job)))
    thread.start()
    began.wait()
    with turns.first():
        events.append("urgent")
        urgent = sam.view(image, areas[1])
    thread.join()
    assert events == ["patient", "urgent", "patient"]
    np.testing.assert_allclose([patient[0].looks, urgent.looks], expected, atol=1e-5)
