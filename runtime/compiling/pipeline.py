"""numba's compiler, without the work that kernels have no use for.

Left alone, numba optimises every helper twice over and makes machine code of it, and then does all that again in each
function that inlines it. Here only a kernel gets that far.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import codegen, compiler, compiler_machinery, lowering, typed_passes
from numba.core.compiler_lock import global_compiler_lock

from zoogym.runtime.simd.vectors import vector_bytes

# They serve `with`, closures, array expressions, parallel loops and numba's own inlining.
NEEDLESS_PASSES = {
    "with_lifting",
    "nopython_rewrites",
    "dump_parfor_diagnostics",
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
}
WIDTH_ATTRIBUTES = ("prefer-vector-width", "min-legal-vector-width")  # of LLVM's functions


class _HelperLibrary(codegen.JITCodeLibrary):
    """Code that is only ever linked into kernels."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _HelperLowering(typed_passes.NativeLowering):
    _name = "zoogym_helper_lowering"

    def run_pass(self, state: Any) -> bool:
        state.library = _HelperLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.flags = state.flags.copy()
        state.flags.no_compile = True
        super().run_pass(state)
        entry = object()  # callers find the code by this, in place of the machine code's entry
        state.targetctx.insert_user_function(entry, state.cr.fndesc, [state.library])
        state.cr = state.cr._replace(cfunc=entry)
        return True


class KernelCompiler(compiler.CompilerBase):
    lowering_pass: type = typed_passes.NativeLowering

    def define_pipelines(self) -> list[Any]:
        usual = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline = compiler_machinery.PassManager("nopython")
        for step, description in usual.passes:
            if step.name() not in NEEDLESS_PASSES:
                pipeline.add_pass(self.lowering_pass if step is typed_passes.NativeLowering else step, description)
        pipeline.finalize()
        return [pipeline]


class HelperCompiler(KernelCompiler):
    lowering_pass = _HelperLowering


@contextmanager
def without_collecting() -> Iterator[None]:
    """Compiling makes millions of objects, and the collector would go through them all again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def limited_vectors() -> Iterator[None]:
    """Keeps compiled code to the vectors that `vector_bytes` allows. Narrower forms of AVX-512 stay in use.

    The limit holds for all that numba compiles meanwhile, its own `min` too, as LLVM drops it where it inlines a
    function without it.
    """
    with global_compiler_lock:
        usual = lowering.BaseLower.setup_function

        def set_up(lower: Any, description: Any) -> None:
            usual(lower, description)
            limits = [f'"{name}"="{8 * vector_bytes(lower.context)}"' for name in WIDTH_ATTRIBUTES]
            set.update(lower.function.attributes, limits)  # llvmlite's own `add` knows no quoted attributes

        lowering.BaseLower.setup_function = set_up
        try:
            yield
        finally:
            lowering.BaseLower.setup_function = usual
