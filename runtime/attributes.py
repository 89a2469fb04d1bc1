"""Attributes that users set: each takes effect or is refused."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from zoogym.runtime.errors import InputError, show


class FixedError(InputError, AttributeError):
    """An attribute cannot be changed."""


class Guarded:
    """`FIXED` attributes are set once. Setting a keyword of the constructor that nothing reads later is refused."""

    FIXED: Collection[str] = ()

    def _unread(self) -> Collection[str]:
        return ()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.FIXED:
            known = vars(self).get(name, value)
            if known is not value and not (type(known) is type(value) is int and known == value):
                raise FixedError(f"{name} is fixed when a {type(self).__name__} is made; make another to change it")
        elif name[0] != "_" and name not in vars(self) and not hasattr(type(self), name) and name in self._unread():
            raise FixedError(f"setting {name} would change nothing; give it when you make a {type(self).__name__}")
        super().__setattr__(name, value)


class FrozenDict(dict[str, Any]):
    """For settings that compiled code has copied, so that changing one here would do nothing."""

    def _refuse(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise FixedError("this cannot be changed in place; assign a changed copy to the attribute")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def check_reset_options(options: Any, fixed: Collection[str], used: Collection[str] = ()) -> None:
    """Refuses what is `fixed` when an environment is made. The libraries' own checks pass options that mean nothing."""
    if options is None:
        return
    if not isinstance(options, Mapping):
        raise InputError(f"the options of reset() must be a dict, not {show(options)}")
    unused = [key for key in options if key not in used]
    for key in unused:
        if str(key).partition(".")[0] in fixed:
            raise InputError(f"reset() cannot change {key}; give it when you make the environment", key)
    if unused:
        warnings.warn(f"reset() knows no option {', '.join(map(show, unused))}", stacklevel=3)
