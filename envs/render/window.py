"""Showing a picture to a person: in place in a notebook, or in a window."""

import sys
import time
from typing import Any

from zoogym.envs.render.raster import as_png
from zoogym.runtime.arrays import Array

WINDOW, DOTS_PER_INCH = "zoogym", 100
_outputs: dict[int, Any] = {}  # the notebook output to update, by the number of the cell run that made it


def _notebook() -> Any:
    """IPython's shell, if it serves a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def can_show() -> bool:
    if _notebook():
        return True
    from matplotlib import pyplot
    from matplotlib.backends import backend_registry

    return backend_registry.resolve_backend(pyplot.get_backend())[1] is not None


def _show_in_notebook(pixels: Array, run: int) -> None:
    display = sys.modules["IPython.display"]
    image = display.Image(as_png(pixels))
    if run in _outputs:
        _outputs[run].update(image)
    else:
        _outputs.clear()
        _outputs[run] = display.display(image, display_id=True)


def show(pixels: Array, seconds: float) -> None:
    if shell := _notebook():
        _show_in_notebook(pixels, shell.execution_count)
        return time.sleep(seconds)
    from matplotlib import pyplot

    height, width, _ = pixels.shape
    if not pyplot.fignum_exists(WINDOW):
        axes = pyplot.figure(WINDOW, (width / DOTS_PER_INCH, height / DOTS_PER_INCH), DOTS_PER_INCH).add_axes(
            (0, 0, 1, 1)
        )
        axes.imshow(pixels)
        axes.set_axis_off()
        pyplot.show(block=False)
    figure = pyplot.figure(WINDOW)
    figure.axes[0].images[0].set_data(pixels)
    figure.canvas.draw_idle()
    figure.canvas.start_event_loop(seconds)


def close() -> None:
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close(WINDOW)
