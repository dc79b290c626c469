"""Compiles each module that has a .pxd file beside it, for wheels and editable installs alike."""

import os
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension

# The .pxd files give the types, so the annotations are left to mypy unless a module says otherwise.
DIRECTIVES = {"annotation_typing": False, "infer_types": True, "initializedcheck": False}
RUNTIME = "foreword._cython"  # Cython's support code, compiled once for all modules.


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sources = [path.with_suffix(".py") for path in Path("foreword").rglob("*.pxd")]
        modules = {".".join(path.with_suffix("").parts): path for path in sources}
        modules[RUNTIME] = Path("build/foreword/_cython.c")
        extensions = cythonize(
            [
                Extension(name, [str(path)], extra_compile_args=["-O2", "-g0"])
                for name, path in modules.items()
            ],
            build_dir="build",
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=RUNTIME,
        )
        command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
        command.inplace, command.parallel = True, os.process_cpu_count()
        command.ensure_finalized()
        command.run()
        build_data["artifacts"] += ["*.so"]
        build_data.update(pure_python=False, infer_tag=True)
