"""Writing files so that a failure leaves the old one whole."""

import io
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from zoogym.envs.errors import InputError
from zoogym.envs.storage.paths import PathLike, as_path


def write_atomically(path: PathLike, content: bytes | str | Iterable[str]) -> None:
    """Write beside the target and rename, so that a reader sees the old file or the new one."""
    target = as_path(path)
    draft = target.parent / f".{target.name[:100]}.{os.urandom(6).hex()}.tmp"
    try:
        with draft.open("xb") as file:
            for part in [content] if isinstance(content, bytes | str) else content:
                file.write(part.encode(errors="backslashreplace") if isinstance(part, str) else part)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def writable_folder(path: PathLike) -> Path:
    """Make the folder and prove that it takes a file, so that a long run does not fail at its end."""
    folder = as_path(path)
    probe = folder / f".{os.urandom(6).hex()}.tmp"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.write_bytes(b"probe")
    except OSError as error:
        raise InputError(f"{path}: cannot write in this folder: {error.strerror}") from None
    finally:
        with suppress(OSError):
            probe.unlink()
    return folder


def check_writable(path: PathLike) -> None:
    """For a file that is written after a long wait."""
    if as_path(path).is_dir():
        raise InputError(f"{path}: cannot write it: it is a folder")
    writable_folder(as_path(path).parent)


def png_of(figure: Any) -> bytes:
    """A matplotlib figure as the content of a file."""
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
