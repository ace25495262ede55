import json
import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]


def test_the_layouts_name_only_topics_that_the_nodes_have():
    source = "".join(path.read_text() for path in (ROOT / "src/mmec/nodes").rglob("*.py"))
    foxglove = json.loads((ROOT / "config/foxglove.json").read_text())
    rviz = yaml.safe_load((ROOT / "config/mmec.rviz").read_text())
    topics = set(re.findall(r'"/([\w/]+)', json.dumps([foxglove, rviz]))) - {"robot_description"}
    assert len(topics) > 5
    assert [topic for topic in topics if not re.search(f'"/?{topic}"', source)] == []
    assert set(re.findall(r"\w+!\w+", str(foxglove["layout"]))) == foxglove["configById"].keys()
