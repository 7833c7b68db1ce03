from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import be_talkative
from mpt_ros.files import staged_folder
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="write DIR/bag and DIR/truth.csv, and publish nothing")
    parser.add_argument("--voices", type=Path, metavar="DIR", help="enrol the scene's two named people there")


def run(arguments: Namespace) -> None:
    from mpt_ros.simulation.cast import enrol_cast
    from mpt_ros.simulation.sample_scene import SAMPLE
    from mpt_ros.simulation.scene import sweep
    from mpt_ros.simulation.simulator import EPOCH, write_scene

    be_talkative()
    if arguments.voices:
        ensure(catalogue.TRACKING)
        enrol_cast(SAMPLE, arguments.voices)
    if arguments.out:
        with staged_folder(arguments.out) as draft:
            write_scene(draft, SAMPLE, sweep(30, period=12))
        return

    from mpt_ros.nodes.drivers.simulated_robot import SimulatedRobot, drive
    from mpt_ros.nodes.hosting.lifetime import ros

    with ros(arguments.ros_arguments) as stop:
        epoch = EPOCH
        while not stop.is_set():
            robot = SimulatedRobot(SAMPLE, epoch=epoch)
            drive([robot], stop)
            epoch = robot.simulator.stamp
            robot.destroy_node()
