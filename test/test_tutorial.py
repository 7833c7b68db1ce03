"""The tutorial's code, against the real nodes."""

import re
import subprocess
import sys

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String

from mpt_ros import msg
from mpt_ros.nodes.transport import qos
from mpt_ros.simulation.scene import Scene

from helpers.commands import running
from helpers.interfaces import ROOT
from helpers.ros import probe
from helpers.scenes import record, talker

VISITOR = talker(
    1.3, 0.2, 1.35, turns=[(0.4, 3), (6.4, 8.4)], words=["Good morning, my name is Susan.", "Please follow me now."]
)
PASSER_BY = talker(-1.5, -1.0, turns=[(3.7, 5.8)], words=["Follow me to the garden."], voice="john")


def test_the_receptionist_learns_a_name_follows_on_request_and_ignores_a_voice_from_behind(tmp_path):
    code = "\n\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    (tmp_path / "receptionist.py").write_text(code)
    log = tmp_path / "said.txt"
    command = [sys.executable, tmp_path / "receptionist.py", "openai/whisper-tiny"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output) as receptionist,
        running("run", "use_sim_time:=true", f"voices:={tmp_path / 'voices'}"),
        probe() as ros,
    ):
        try:
            recording = record(Scene(10, [VISITOR, PASSER_BY]))
            ros.until(lambda: ros.node.count_subscribers("/mpt/utterances"))
            utterances = ros.collect(msg.Utterance, "/mpt/utterances")
            poses = ros.collect(PoseStamped, "/mpt/follow/pose")
            states = ros.collect(String, "/mpt/follow/state", qos.LATCHED)
            feeder = ros.feeder(recording)
            for phrase, count in (("remember your voice", 1), ("I am following you", 3)):
                assert feeder.feed(until=lambda count=count: len(utterances) >= count)
                ros.until(lambda phrase=phrase: phrase in log.read_text())
            feeder.feed()
            ros.until(lambda: poses and states[-1].data == "following")
        finally:
            receptionist.kill()
    said = log.read_text()
    assert "Robot: Welcome." in said and "Robot: Hello, Susan." in said and "Susan: Please follow me" in said
    assert "garden" not in said and abs(poses[-1].pose.position.y / poses[-1].pose.position.x - 0.2 / 1.3) < 0.05
