"""The reference node, in the running graph."""

import json

import cv2
import psutil
from std_msgs.msg import Header

from mmec.memory.memory import Memory
from mmec.memory.store import Store
from mmec.msg import Reference
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.convert import jpeg_message, roi_box, roi_message
from mmec.reference.reasoning.simulated import cases
from mmec.srv import Forget, Ground, ListObjects, Teach
from support.demo import TOY, resting_frame


def call(observer, kind, service, **fields):
    client = observer.create_client(kind, f"reference/{service}")
    assert observer.spin(30, client.service_is_ready)
    future = client.call_async(kind.Request(**fields))
    assert observer.spin(240, future.done)
    return future.result()


def test_a_lesson_serves_the_dialog_the_services_and_other_processes(tmp_path):
    image, store = resting_frame().image, tmp_path / "objects.sqlite"
    cv2.imwrite(str(tmp_path / "table.png"), image)
    graph = private_graph({"source": str(tmp_path / "table.png"), "store": str(store)})
    with observed(graph) as observer:
        observer.record(Reference, "reference")
        observer.wait_until_listening()
        lesson = {"image": jpeg_message(Header(), image), "roi": roi_message(TOY)}
        assert not call(observer, Teach, "teach", name="Bruno", **lesson).error
        assert "name" in call(observer, Teach, "teach", name="?", **lesson).error
        assert Memory(Store(store), None).names() == {"bruno"}
        listing = call(observer, ListObjects, "list")
        [listed] = listing.objects
        again = call(observer, ListObjects, "list", known=listing.revision)
        assert not again.objects and again.revision == listing.revision
        assert (listed.name, listed.views, bytes(listed.crop.data[:4])) == ("Bruno", 1, b"RIFF")

        observer.say("bring me Bruno")
        assert observer.spin(240, lambda: observer.messages("reference"))
        [reference] = observer.messages("reference")
        assert (reference.command, reference.phrase) == ("bring me Bruno", "Bruno")
        assert roi_box(reference.roi).iou(TOY) > 0.5
        assert [message.data for message in observer.messages("command")] == ["bring me Bruno"]

        case = next(cases(1, seed=0, test=True))
        scene = json.dumps(case["scene"])
        answer = call(observer, Ground, "ground", expression=case["expression"], scene=scene)
        assert answer.ids[0] == case["target_id"] and json.loads(answer.json)["steps"]
        assert "objects" in call(observer, Ground, "ground", expression="cup", scene="{}").error

        call(observer, Forget, "forget", name="bruno")
        after = call(observer, ListObjects, "list", known=listing.revision)
        assert not after.objects and after.revision != listing.revision
        [node] = [
            p for p in psutil.Process().children(True) if "mmec.nodes.reference" in p.cmdline()
        ]
        assert not any("libtorch" in each.path for each in node.memory_maps())
