import subprocess
import sys
from pathlib import Path

from mmec.graph.shared_memory import reclaim

NODE = "import rclpy; rclpy.init(); node = rclpy.create_node('n'); print(flush=True); input()"


def test_a_segment_stays_while_its_node_lives_and_goes_once_it_is_killed(ros_env):
    command, pipe = [sys.executable, "-c", NODE], subprocess.PIPE
    with subprocess.Popen(command, env=ros_env, stdin=pipe, stdout=pipe) as node:
        node.stdout.readline()
        mapped = {Path(word) for word in Path(f"/proc/{node.pid}/maps").read_text().split()}
        [segment] = [p for p in mapped if p.match("/dev/shm/fastrtps_" + "[0-9a-f]" * 16)]
        reclaim()
        assert segment.exists()
        node.kill()
    reclaim()
    assert not list(segment.parent.glob(f"{segment.name}*"))


def test_the_small_segments_of_other_programs_are_left(tmp_path):
    (tmp_path / "fastrtps_0123456789abcdef").write_bytes(bytes(549_408))
    (tmp_path / "fastrtps_0123456789abcdef_el").touch()
    reclaim(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
