"""Attributes that users set: each takes effect, is refused, or is warned of."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from zoogym.envs.errors import InputError, show


class FixedError(InputError, AttributeError):
    """An attribute cannot be changed."""


class Guarded:
    """`FIXED` attributes are set once. Setting a keyword of the constructor that nothing reads later is warned of."""

    FIXED: Collection[str] = ()

    def _unread(self) -> Collection[str]:
        return ()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.FIXED:
            known = vars(self).get(name, value)
            if known is not value and not (type(known) is type(value) is int and known == value):
                raise FixedError(f"{name} is fixed when a {type(self).__name__} is made; make another to change it")
        elif name[0] != "_" and name not in vars(self) and not hasattr(type(self), name) and name in self._unread():
            warnings.warn(f"setting {name} changes nothing in the game; give it when you make this", stacklevel=2)
        super().__setattr__(name, value)


class FrozenDict(dict[str, Any]):
    """For settings that compiled code has copied, so that changing one here would do nothing."""

    def _refuse(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise FixedError("this cannot be changed in place; assign a changed copy to the attribute")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def warn_of_options(options: Any, used: Collection[str] = ()) -> None:
    """For `reset`. It cannot raise, as the libraries' own checks pass options that mean nothing."""
    unused = [key for key in options if key not in used] if isinstance(options, Mapping) else [options]
    if options is not None and unused:
        warnings.warn(
            f"reset() does not use the option {', '.join(map(show, unused))}; "
            "a game's options are given when the environment is made",
            stacklevel=3,
        )
