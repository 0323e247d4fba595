"""Builds many generated C++ verifiers into one library, and calls them from Python.

All of them go into one translation unit, so that the runtime's headers are parsed only once.
"""

import ctypes
import dataclasses

from autobatch import emit, runtime
from autobatch.emit.names import module_name
from support import builds, targets
from support.once import once_per_run, run_folder

_CAPSULE = b"autobatch.Verifier.7"  # as in autobatch/python.hpp

_PROJECT = """\
cmake_minimum_required(VERSION 3.18)
project(verifiers LANGUAGES CXX)
find_package(autobatch CONFIG REQUIRED)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_library(generated OBJECT all.cpp)
target_link_libraries(generated PUBLIC autobatch::runtime)
add_library(verifiers MODULE)
target_link_libraries(verifiers PRIVATE generated)
# The same object code, with a recorder in place of the runtime.
add_library(recorded MODULE ${ROOT}/tests/end_to_end/recorder.cpp)
target_include_directories(recorded PRIVATE ${ROOT}/native)
target_link_libraries(recorded PRIVATE generated)
"""


def unity_source(modules):
    """C++ that includes each generated MODULE.cpp and exports its verifier as `find_MODULE`."""
    return "".join(
        f'#include "{module}.cpp"\n'
        f'extern "C" const void* find_{module}() {{\n'
        f"  return &autobatch::generated::{module}::verifier();\n"
        "}\n"
        for module in modules
    )


def _address(library, module):
    find = library[f"find_{module}"]
    find.restype = ctypes.c_void_p
    return find()


def verifier_in(library, module):
    """The verifier of a library built from `unity_source`, wrapped as a binding would wrap it."""
    signature = (ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    capsule = ctypes.PYFUNCTYPE(*signature)(("PyCapsule_New", ctypes.pythonapi))
    return runtime.Verifier._adopt(capsule(_address(library, module), _CAPSULE, None))


def _module(name, objective):
    return f"{module_name(name).rstrip('_')}_{objective}"


@once_per_run
def _build_folder():
    folder, modules = run_folder() / "cpp", []
    for name in (*targets.NATIVE, *targets.MIXED, *targets.ON_BN254):
        for objective in targets.OBJECTIVES:
            modules.append(_module(name, objective))
            compiled = targets.without_required_pins(name, objective)
            builds.write(folder, emit.files(dataclasses.replace(compiled, name=modules[-1]), "cpp"))
    builds.write(folder, {"all.cpp": unity_source(modules), "CMakeLists.txt": _PROJECT})
    definitions = f"-Dautobatch_DIR={runtime.cmake_dir()}", f"-DROOT={targets.ROOT}"
    return builds.cmake_build(folder, *definitions)


class CppVerifiers:
    """The generated C++ of every scheme in `targets`, for both objectives."""

    def __init__(self):
        self._library = ctypes.CDLL(str(_build_folder() / "libverifiers.so"))
        self._recorder = ctypes.CDLL(str(_build_folder() / "librecorded.so"))

    def verifier(self, name, objective="time"):
        return verifier_in(self._library, _module(name, objective))

    def recorded(self, name, objective="time"):
        """What the verifier declares, as tests/end_to_end/recorder.cpp writes it down."""
        read = self._recorder.recorded
        read.argtypes, read.restype = [ctypes.c_void_p], ctypes.c_char_p
        return read(_address(self._recorder, _module(name, objective))).decode()
