"""`@kernel` and `@helper`, the two ways to compile a function.

Both compile without numba's runtime, so compiled code cannot allocate and counts no references. numba's private
parts are used in this folder alone, and only in the versions that `NUMBAS` lists.
"""

import functools
import importlib
import inspect
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, Protocol, TypeVar, cast, get_origin

import cloudpickle
import numba
from numba import types
from numba.core.caching import NullCache
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

from zoogym.runtime.compiling.cache import KernelCache
from zoogym.runtime.compiling.pipeline import HelperCompiler, KernelCompiler, limited_vectors, without_collecting
from zoogym.runtime.rows import Row, dtype_of

NUMBAS = (0, 61), (0, 68)  # the first and the last that are tested; pyproject.toml has the same bounds
if not NUMBAS[0] <= tuple(numba.version_info.short) <= NUMBAS[1]:
    raise ImportError(
        f"zoogym's kernels use numba's private parts, so they need numba {NUMBAS[0][0]}.{NUMBAS[0][1]} to "
        f"{NUMBAS[1][0]}.{NUMBAS[1][1]}, not {numba.__version__}; install one of those"
    )

Function = TypeVar("Function", bound=Callable[..., Any])
Content = TypeVar("Content", covariant=True)

OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
PATIENCE = 30  # seconds, for another process that is compiling the same kernel
PLAIN_TYPES = {int: types.int64, float: types.float64, bool: types.boolean, None: types.none}


class Pointer(Protocol[Content]):
    """In a kernel's signature: a pointer to a named tuple of arrays. `address_of` makes one, and `[0]` reads it."""

    def __getitem__(self, zero: int) -> Content: ...


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Pointer:
        return types.CPointer(_numba_type(annotation.__args__[0]))
    if hasattr(annotation, "_fields"):
        return types.NamedTuple([_numba_type(kind) for kind in annotation.__annotations__.values()], annotation)
    if hasattr(annotation, "__metadata__"):
        return annotation.__metadata__[0]
    if isinstance(annotation, type) and issubclass(annotation, Row):
        return numba.from_dtype(dtype_of(annotation))
    return PLAIN_TYPES[annotation]


def _takes(annotation: Any, given: Any) -> bool:
    """Whether a parameter can be handed `given`: `int`, a kind of row, or the very memory of one."""
    if given is int or not (isinstance(annotation, type) and issubclass(annotation, Row)):
        return annotation is int or (given is not int and get_origin(annotation) is Pointer)
    if not isinstance(given, type):
        return bool(given.nbytes >= dtype_of(annotation).itemsize)
    return issubclass(given, annotation) or (issubclass(given, Row) and dtype_of(given) == dtype_of(annotation))


def _is_ours(function: Callable[..., Any]) -> bool:
    """Users' functions get all of numba's compiler, and no cache."""
    return str(function.__module__).startswith("zoogym.")


class Kernel:
    """An entry into compiled code. Its annotations are its only signature; it releases the GIL."""

    def __init__(self, function: Callable[..., Any], inlined: Sequence["Kernel"] = ()) -> None:
        """Its cached code is found by the function's name, its module's source, and those of the `inlined` kernels."""
        self._function = function
        self._inlined = inlined
        self.module = function.__module__
        self.name = f"{self.module}.{function.__qualname__}"
        self._is_ours: bool = _is_ours(function) and all(part._is_ours for part in inlined)
        modules = [part.module for part in (self, *inlined)]
        self._cache: Any = KernelCache(self.name, modules) if self._is_ours else NullCache()
        signature = inspect.signature(function, eval_str=True)
        self._parameters = [parameter.annotation for parameter in signature.parameters.values()]
        self._returns = signature.return_annotation
        if any(kind is signature.empty for kind in (*self._parameters, self._returns)):
            raise TypeError(f"the kernel {self.name} needs an annotation for each parameter and for its result")
        self.__doc__ = function.__doc__

    @functools.cached_property
    def compiled(self) -> Any:
        """The machine code, compiled or loaded on first use."""
        for part in self._inlined:  # first, so that no claim is held while waiting for another
            _ = part.compiled
        with self._cache.claim(PATIENCE) if self.is_missing() else nullcontext():
            return self._compile()

    def is_missing(self) -> bool:
        """Whether it belongs in the cache, and has yet to be compiled."""
        return self._is_ours and "compiled" not in vars(self) and not self.is_cached()

    def is_cached(self) -> bool:
        return self._is_ours and self._cache.has_code()

    def compile_unless_claimed(self) -> None:
        with self._cache.claim(0) as is_claimed:
            if is_claimed and self.is_missing():
                self.compiled = self._compile()

    def _compile(self) -> Any:
        options = {**OPTIONS, "nogil": True}
        pipeline = KernelCompiler if _is_ours(self._function) else Compiler
        dispatcher = CPUDispatcher(self._function, targetoptions=options, pipeline_class=pipeline)
        dispatcher._cache = self._cache
        with limited_vectors(), without_collecting():
            dispatcher.compile(_numba_type(self._returns)(*map(_numba_type, self._parameters)))
        dispatcher.disable_compile()
        return dispatcher

    def link(self, call: Any, *rows: Any) -> int:
        """Its address for `call`, which `by_address` declared. It holds in this process only.

        `rows` say, in order, what the call's rows really are, where the kernel needs more than was declared.
        """
        known = iter(rows)
        given = [kind if kind is int else next(known, kind) for kind in call.parameters]
        fits = len(given) == len(self._parameters) and all(map(_takes, self._parameters, given))
        if not fits or self._returns is not call.returns:
            passed = ", ".join(kind.__name__ if isinstance(kind, type) else f"{kind.nbytes} bytes" for kind in given)
            raise TypeError(
                f"{self.name}{inspect.signature(self._function)} cannot be called with ({passed}) "
                f"to give {'an int' if call.returns else 'nothing'}"
            )
        return self._address

    @functools.cached_property
    def _address(self) -> int:
        return int(self.code.library.get_pointer_to_function(self.code.fndesc.llvm_func_name))

    @property
    def code(self) -> Any:
        """numba's result of compiling it."""
        (result,) = self.compiled.overloads.values()
        return result

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._is_ours:
            return find_kernel, (self.name,)
        return _unpickle_kernel, (cloudpickle.dumps(self._function),)  # another process cannot import a notebook


def find_kernel(full_name: str) -> Kernel:
    module, _, name = full_name.rpartition(".")
    return getattr(importlib.import_module(module), name)


@functools.cache
def _unpickle_kernel(function: bytes) -> Kernel:
    return Kernel(cloudpickle.loads(function))


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)


class _Helper(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Left alone, numba compiles another version for each literal and each width of integer.
        plain = [types.unliteral(argument) for argument in arguments]
        widened = [types.int64 if isinstance(kind, types.Integer) else kind for kind in plain]
        return super().get_call_template(widened, keywords)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result  # it has no machine code for Python to call

    def __call__(self, *arguments: Any) -> Any:
        return self.py_func(*arguments)


def helper(function: Function) -> Function:
    """A function that is inlined into the kernels that use it. From Python it runs uncompiled."""
    options = {**OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    pipeline = HelperCompiler if _is_ours(function) else Compiler
    return cast(Function, _Helper(function, targetoptions=options, pipeline_class=pipeline))
