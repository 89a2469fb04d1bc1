"""Starting Ray on this machine alone."""

import logging
import os
from typing import Any
from unittest import mock

from zoogym.envs.errors import InputError

__all__ = ["start_local_ray"]


def import_ray(local: bool) -> Any:
    if local:
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray's switch for loopback only
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise InputError("Ray is not installed: install zoogym with its extra, as in pip install '.[ray]'") from None
    return ray


def start_local_ray(cpus: int | None = None) -> Any:
    """A cluster that listens on loopback and contacts nothing else. Call it before anything imports Ray."""
    ray = import_ray(local=True)
    # Even with the dashboard and usage statistics off, this server asks cloud metadata addresses where it runs.
    # Nothing here needs it, and Ray has no switch for it.
    with mock.patch("ray._private.node.Node.start_api_server"):
        ray.init("local", num_cpus=cpus, _node_ip_address="127.0.0.1", logging_level=logging.ERROR, log_to_driver=False)
    return ray
