"""The programs that bls.py times, and the fresh records that it gives them.

Run as `contenders.py SCHEME FILE SIZE`, it times the generated Python in a process of its own.
"""

from __future__ import annotations

import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import autobatch

HERE = Path(__file__).resolve().parent
BUILD = HERE / "build"
KEY_BYTES = {"bls_minsig": 96, "bls_minpk": 48}
WARM_UP, MESSAGE, RECORD = 2, 32, 176
SCALAR = {"AUTOBATCH_SCALAR": "1"}


@dataclass(frozen=True)
class Workload:
    scheme: str
    shape: str  # "One key", "One message" or "All distinct"
    size: int = 1024
    invalid: int = 0

    @property
    def title(self) -> str:
        return f"{self.shape}, signatures in {'G1' if self.scheme == 'bls_minsig' else 'G2'}"


def run(*command: object, environment: dict[str, str] | None = None) -> list[str]:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, capture_output=True, text=True, env=os.environ | (environment or {})
        )
    except FileNotFoundError:
        raise SystemExit(f"the benchmark needs {words[0]}") from None
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.split()


def peer(threads: int) -> Path:
    return BUILD / ("one" if threads == 1 else "many") / "release" / "peer"


def build() -> None:
    cargo = ["cargo", "build", "--release", "--locked", "--manifest-path", HERE / "peer/Cargo.toml"]
    run(*cargo, "--target-dir", BUILD / "one", "--features", "one-thread")
    run(*cargo, "--target-dir", BUILD / "many")
    verifiers, driver = BUILD / "verifiers", BUILD / "driver"
    for scheme in KEY_BYTES:
        run(sys.executable, "-m", "autobatch", "compile", scheme, "--target=cpp", "-o", verifiers)
    (folder,) = (path.parent for path in verifiers.rglob("CMakeLists.txt"))
    settings = [f"-DVERIFIERS={folder}", f"-DPython_EXECUTABLE={sys.executable}"]
    run("cmake", "-S", HERE / "driver", "-B", driver, "-DCMAKE_BUILD_TYPE=Release", *settings)
    run("cmake", "--build", driver)


class Sample:
    """New records in a file, in as many batches as make `least` records.

    A record is its key, message and signature, end to end. The first two only warm a program up.
    Each program answers with its CPU seconds, its wall seconds and how much it rejected.
    """

    def __init__(self, workload: Workload, path: Path, least: int = 1) -> None:
        self.workload, self.path = workload, path
        size, batches = workload.size, -(-least // workload.size)
        self.count = size * batches
        keys = 1 if workload.shape == "One key" else size
        messages = 1 if workload.shape == "One message" else size
        path.unlink(missing_ok=True)
        run(peer(1), workload.scheme, "sign", path, 1, WARM_UP, WARM_UP, WARM_UP)
        run(peer(1), workload.scheme, "sign", path, batches, size, keys, messages)
        self.invalid = sorted(random.sample(range(self.count), workload.invalid))
        self._spoil()

    def _spoil(self) -> None:
        """Gives records another's signature: well formed, so that only the equation fails."""
        data = bytearray(self.path.read_bytes())
        start = KEY_BYTES[self.workload.scheme] + MESSAGE
        for index in self.invalid:
            at = (WARM_UP + index) * RECORD
            following = (at + RECORD) % len(data)
            data[at + start : at + RECORD] = data[following + start : following + RECORD]
        self.path.write_bytes(data)

    def microseconds(self, contender: str, threads: int = 1, wall: bool = False) -> float:
        """For each record. `contender` is python, scalar, cpp, or blst's single, batch or best."""
        scheme, size = self.workload.scheme, self.workload.size
        if contender == "python":
            cpu, waited, named = time_python(scheme, self.path, size, threads)
            answer = [cpu, waited, len(named) if named == self.invalid else -1]
        elif contender == "scalar":  # the runtime chooses its path once
            words = run(sys.executable, __file__, scheme, self.path, size, environment=SCALAR)
            answer = [float(x) for x in words]
        elif contender == "cpp":
            answer = self._driver("driver", threads)
        else:
            answer = [float(x) for x in run(peer(threads), scheme, contender, self.path, size)]
        expected = len(self.invalid)
        if answer[2] != (min(expected, 1) if contender in ("batch", "best") else expected):
            raise SystemExit(f"{contender} gave the wrong verdicts on {self.workload}")
        return 1e6 * answer[1 if wall else 0] / self.count

    def bytes_a_record(self) -> float:
        return self._driver("counting", 1)[3] / self.count

    def floor(self) -> tuple[float, float]:
        """Multiplications in Fp for each record, and the microseconds that the quickest takes."""
        *_, count, seconds = self._driver("counting", 1, SCALAR)
        return count / self.count, 1e6 * seconds

    def _driver(
        self, name: str, threads: int, environment: dict[str, str] | None = None
    ) -> list[float]:
        words = (self.workload.scheme, threads, self.path, self.workload.size)
        return [float(x) for x in run(BUILD / "driver" / name, *words, environment=environment)]


def time_python(scheme: str, path: Path, size: int, threads: int) -> tuple[float, float, list[int]]:
    """CPU seconds, wall seconds and the records rejected."""
    module, data, key = autobatch.load(scheme), path.read_bytes(), KEY_BYTES[scheme]
    records = [
        {
            "pubkey": data[at : at + key],
            "message": data[at + key : at + key + MESSAGE],
            "signature": data[at + key + MESSAGE : at + RECORD],
        }
        for at in range(0, len(data), RECORD)
    ]
    module.verify_batch(records[:WARM_UP], threads=threads)
    batches = [records[at : at + size] for at in range(WARM_UP, len(records), size)]
    cpu, wall = time.process_time(), time.perf_counter()
    results = [module.verify_batch(batch, threads=threads) for batch in batches]
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    named = [size * k + index for k, result in enumerate(results) for index in result.invalid]
    return cpu, wall, named


if __name__ == "__main__":
    *seconds, rejected = time_python(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), 1)
    print(*seconds, len(rejected))
