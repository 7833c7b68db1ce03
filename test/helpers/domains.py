"""A DDS domain for each process that runs tests, so that none hears another's nodes."""

import os
import socket
from contextlib import suppress

DOMAINS = range(20, 80)
_claim = socket.socket(socket.AF_UNIX)  # Linux frees an abstract address when its process ends


def claim_domain():
    """The search starts from the process id, so that it seldom meets nodes that an interrupted run has left."""
    for offset in range(len(DOMAINS)):
        domain = DOMAINS[(os.getpid() + offset) % len(DOMAINS)]
        with suppress(OSError):
            _claim.bind(f"\0mpt_ros-test-domain-{domain}")
            return domain
    raise RuntimeError("Every domain is in use. Run fewer tests at once.")
