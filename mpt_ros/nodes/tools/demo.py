"""The real nodes on a simulated robot, in closed loop."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

import numpy as np
from sensor_msgs.msg import Image

from mpt_ros.drawing.overlay import SIZE
from mpt_ros.evaluation.metrics import facing_errors, speaker_errors
from mpt_ros.io.stamps import stamp_of
from mpt_ros.io.video import open_video
from mpt_ros.nodes.bringup.plan import plan
from mpt_ros.nodes.bringup.supervisor import Supervisor
from mpt_ros.nodes.drivers.simulated_robot import SimulatedRobot, drive
from mpt_ros.nodes.hosting.lifetime import ros
from mpt_ros.simulation.demo_scene import DEMO, enrol_cast


def run_demo(video: Path) -> str:
    """Return the measured errors."""
    # It commands a head, so it keeps to this computer and to a domain that no robot of the user's is on.
    domains = [str(domain) for domain in range(81, 101) if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        ROS_STATIC_PEERS="",
        ROS_DOMAIN_ID=domains[os.getpid() % len(domains)],
    )
    with tempfile.TemporaryDirectory() as voices, open_video(video, SIZE) as film:
        enrol_cast(DEMO, Path(voices))
        with ros() as stop:
            robot = SimulatedRobot(DEMO, "mpt_demo")

            def record(image: Image) -> None:
                film.write(stamp_of(image, 0), np.asarray(image.data).reshape(image.height, image.width, 3))

            robot.create_subscription(Image, "mpt/overlay/image", record, 10)
            with Supervisor(plan({"namespace": "mpt_demo", "use_sim_time": "true", "voices": voices, "gaze": "true"})):
                drive([robot], stop, listeners=2)
            robot.destroy_node()
            if stop.is_set():
                raise KeyboardInterrupt
    simulator = robot.simulator
    errors = speaker_errors(simulator.truths, robot.steps)

    return (
        f"Measured on the simulated scene, during speech:\n"
        f"  bearing within 10°           {np.mean(errors.bearing <= 10):.0%}\n"
        f"  mean position error          {errors.distance.mean():.2f} m\n"
        f"  truth within the 95% region  {errors.covered.mean():.0%}\n"
        f"  name right, or rightly none  {1 - errors.misnamed.mean():.0%}\n"
        f"  median error of the head     {np.median(facing_errors(simulator.truths, simulator.cameras)):.1f}°"
    )
