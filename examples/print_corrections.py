"""Print each correction that a person confirms."""

import rclpy

from mmec.msg import Correction


def on_correction(correction: Correction) -> None:
    roi = correction.roi
    print(f"{correction.label} is at x={roi.x_offset} y={roi.y_offset}", flush=True)
    if correction.has_point:
        print(f"{correction.point.point.z:.2f} m away", flush=True)


rclpy.init()
node = rclpy.create_node("print_corrections")
node.create_subscription(Correction, "correction", on_correction, 10)
rclpy.spin(node)
