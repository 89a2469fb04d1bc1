"""Child processes that do not outlive their parent."""

import os
import threading
import time
from contextlib import suppress

import psutil

POLL_SECONDS = 0.2


def end_with(parent: int) -> None:
    """Ends this process once `parent` has gone. A parent that is killed cannot end its children itself."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
