"""The manual, against the product."""

import re
import subprocess
import sys
from pathlib import Path

import yaml

from mpt_ros.nodes.tools.interfaces import SERVICES, TOPICS
from mpt_ros.nodes.tools.reference import page
from mpt_ros.pipeline.stages import STAGES

from helpers.commands import running
from helpers.ros import probe

ROOT = Path(__file__).parents[1]


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text() == page() + "\n"


def test_the_reference_lists_what_the_nodes_offer():
    def listed(interfaces, node):
        return {("/" + each.name.lstrip("/"), each.kind) for each in interfaces if each.node in (node, "all")}

    def offered(pairs):
        return {
            (name, kind)
            for name, (kind,) in pairs
            if not kind.startswith(("rcl_interfaces", "type_description", "lifecycle"))
        }

    with running("run", "composed:=false", "gaze:=true"), probe() as ros:
        ros.await_nodes(*STAGES)
        for node in STAGES:
            for names, interfaces in (
                (ros.node.get_publisher_names_and_types_by_node, TOPICS),
                (ros.node.get_service_names_and_types_by_node, SERVICES),
            ):
                wanted = listed(interfaces, node)
                ros.until(lambda names=names, node=node, wanted=wanted: offered(names(node, "/")) >= wanted)
                assert offered(names(node, "/")) == wanted


def test_rviz_shows_only_topics_that_exist():
    displays = yaml.safe_load((ROOT / "rviz/mpt.rviz").read_text())["Visualization Manager"]["Displays"]
    shown = {display["Topic"]["Value"] for display in displays if "Topic" in display}
    assert len(shown) == 5 and shown <= {topic.name for topic in TOPICS}


def test_the_python_example_runs(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    output = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert abs(float(re.search(r"at (\S+)°", output.stdout)[1]) - 27) < 3


def test_every_link_and_source_file_in_the_docs_exists():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = path.read_text()
        assert all((path.parent / link).exists() for link in re.findall(r"\]\((?!http)([^)#]+)", text)), path
        for file in re.findall(r"`([\w/]+/\w+\.py)`", text):
            assert (ROOT / file).exists() or (ROOT / "mpt_ros" / file).exists(), file
