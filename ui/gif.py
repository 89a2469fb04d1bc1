"""Pictures as an animated GIF."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from zoogym.envs.render.marks import Picture
from zoogym.envs.render.raster import rasterise

COLOURS, SAMPLES, LAST_FRAME_SECONDS = 127, 4, 3


def animate(pictures: Sequence[Picture], width: int, seconds: float) -> bytes:
    """All frames share one palette and are not dithered, so the file holds only what changes between them."""
    samples = [rasterise(pictures[index], width) for index in np.linspace(0, len(pictures) - 1, SAMPLES, dtype=int)]
    palette = Image.fromarray(np.vstack(samples)).quantize(COLOURS, Image.Quantize.FASTOCTREE)
    frames = (
        Image.fromarray(rasterise(picture, width)).quantize(palette=palette, dither=Image.Dither.NONE)
        for picture in pictures
    )
    milliseconds = [1000 * seconds] * (len(pictures) - 1) + [1000 * max(seconds, LAST_FRAME_SECONDS)]
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=milliseconds, loop=0, optimize=True)
    return file.getvalue()
