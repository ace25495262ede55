import threading

import numpy as np

from mmec.geometry import Box
from mmec.regions.sam import Sam
from mmec.runtime.compiled import cancel_running
from mmec.runtime.pretrained import SAM
from mmec.runtime.priority import Priority
from mmec.runtime.settings import RuntimeSettings
from support.demo import pointing_frame


def test_urgent_work_cuts_a_run_short_and_both_get_the_right_result():
    sam, priority = Sam.load(SAM, 512, RuntimeSettings(device="cpu")), Priority()
    image, areas = pointing_frame().image, [Box(0, 0, 640, 480), Box(0, 0, 300, 300)]
    expected = [sam.view(image, area).looks for area in areas]
    began, events, patient = threading.Event(), [], []

    def job():
        events.append("patient")
        began.set()
        for _ in range(50 if len(events) == 1 else 1):  # The first try cannot end in time.
            view = sam.view(image, areas[0])
        return view

    thread = threading.Thread(target=lambda: patient.append(priority.last(job)))
    thread.start()
    began.wait()
    with priority.first():
        events.append("urgent")
        urgent = sam.view(image, areas[1])
    thread.join()
    assert events == ["patient", "urgent", "patient"]
    np.testing.assert_allclose([patient[0].looks, urgent.looks], expected, atol=1e-5)


def test_cancelling_spoils_no_network_whose_shapes_vary():
    sam = Sam.load(SAM, 512, RuntimeSettings(device="cpu"))
    view = sam.view(pointing_frame().image, Box(0, 0, 640, 480))
    few, more = ((np.full((*shape, 2), 200.0), np.ones(shape)) for shape in [(3, 1), (4, 2)])
    expected = view.decode(*few)[0]
    for delay_s in np.linspace(0.002, 0.03, 12):
        timer = threading.Timer(delay_s, cancel_running)
        timer.start()
        view.decode(*more)
        timer.join()
        np.testing.assert_allclose(view.decode(*few)[0], expected, atol=1e-4)
