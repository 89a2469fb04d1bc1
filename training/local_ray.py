"""Starting Ray on this machine alone, or joining a cluster."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from zoogym.runtime.errors import InputError, show

__all__ = ["start_local_ray"]

NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # Ray's switch, which it reads once, at import


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def import_ray(local: bool) -> Any:
    """Ray, if it is or can be set for loopback alone, or else for a cluster."""
    try:
        with _environment(LOOPBACK_ONLY if local else {}):
            import ray
            from ray._private import ray_constants
    except ImportError:
        raise InputError("Ray is not installed: install zoogym with its extra, as in pip install '.[ray]'") from None
    if local and ray_constants.ENABLE_RAY_CLUSTER:
        raise InputError(
            "this process has already imported Ray, which would now listen beyond loopback. Call "
            "zoogym.training.local_ray.start_local_ray() before anything imports Ray, or use workers in its place"
        )
    if not local and not ray_constants.ENABLE_RAY_CLUSTER and sys.platform == "linux" and not ray.is_initialized():
        raise InputError("Ray is kept to loopback in this process, so it cannot join a cluster; use a new process")
    return ray


def start_local_ray(cpus: int | None = None) -> Any:
    """Start a Ray cluster that listens only on loopback, and contacts no other machine.

    Call this in place of `ray.init`, before anything in the process imports Ray.

    Args:
        cpus: How many CPUs the cluster may use. The default is all of them.

    Returns:
        The module `ray`, ready for use.

    Example:
        >>> from zoogym.training.local_ray import start_local_ray
        >>> ray = start_local_ray(cpus=1)
        >>> ray.is_initialized()
        True
        >>> ray.shutdown()
    """
    ray = import_ray(local=True)
    # Even with the dashboard and usage statistics off, this server asks cloud metadata addresses where it runs.
    # Nothing here needs it, and Ray has no switch for it. Ray's own processes inherit the environment as they start.
    with (
        mock.patch("ray._private.node.Node.start_api_server"),
        _environment(LOOPBACK_ONLY | NO_STATISTICS),
    ):
        ray.init("local", num_cpus=cpus, _node_ip_address="127.0.0.1", logging_level=logging.ERROR, log_to_driver=False)
    return ray


def connect_ray(address: str) -> None:
    with _environment({name: os.environ.get(name, value) for name, value in NO_STATISTICS.items()}):
        import_ray(local=False).init(address, logging_level=logging.ERROR, log_to_driver=False)


@contextmanager
def ray_session(address: str, workers: int | None = None) -> Iterator[Any]:
    """Ray, at a cluster's address or "local". A caller's own session is used as it is, and stays."""
    if not isinstance(address, str) or not address.strip():  # Ray would start a cluster that is open to the network
        raise InputError(f"ray must be a cluster's address or 'local', not {show(address)}")
    is_local = address.strip().lower() == "local"
    ray = import_ray(is_local)
    is_ours = not ray.is_initialized()
    if workers and not (is_local and is_ours):
        raise InputError("workers would do nothing on a Ray cluster that is already running; leave it out")
    try:
        if is_ours and is_local:
            start_local_ray(workers)
        elif is_ours:
            connect_ray(address.strip())
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot reach Ray at {show(address)}: {show(error, 200)}") from None
    try:
        yield ray
    except ray.exceptions.RayError as error:
        raise InputError(f"Ray could not finish the work: {show(getattr(error, 'cause', error), 200)}") from None
    finally:
        if is_ours:
            ray.shutdown()
