"""`make bench`: speed on one thread, and accuracy."""

import os

from mpt_ros.cli import ONE_THREAD

os.environ.update(dict.fromkeys(ONE_THREAD, "1"))
os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="87")
