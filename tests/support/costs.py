"""What a request costs in CPU time and memory. Unlike a clock, these ignore load."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

PROC = Path("/proc")


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


class Meter:
    def __init__(self, *pids):
        self.folders = [PROC / str(pid) for pid in pids]

    @classmethod
    def of_descendants(cls, pid, argument):
        """Of the processes under `pid` whose command has that argument."""
        parents, commands = {}, {}
        for folder in PROC.glob("[0-9]*"):
            with suppress(OSError):
                commands[int(folder.name)] = (folder / "cmdline").read_bytes().split(b"\0")
                fields = (folder / "stat").read_text().rpartition(")")[2].split()
                parents[int(folder.name)] = int(fields[1])
        family = [pid]
        for member in family:
            family.extend(child for child, parent in parents.items() if parent == member)
        chosen = [each for each in family if argument.encode() in commands[each]]
        assert chosen
        return cls(*chosen)

    def cost(self, request):
        """The peak is that of the process that grew most."""
        for folder in self.folders:
            (folder / "clear_refs").write_text("5")
        before, resident = self._seconds(), self._mib("VmRSS")
        request()
        growth = max(peak - was for peak, was in zip(self._mib("VmHWM"), resident, strict=True))
        return Cost(self._seconds() - before, max(resident) + growth)

    def usual(self, request, times=5):
        """The median, so that a first use does not count."""
        return sorted(self.cost(request) for _ in range(times))[times // 2]

    def resident_mib(self):
        return max(self._mib("VmRSS"))

    def _seconds(self):
        return sum(int((f / "schedstat").read_text().split()[0]) for f in self.folders) / 1e9

    def _mib(self, name):
        texts = ((folder / "status").read_text() for folder in self.folders)
        return [int(re.search(rf"{name}:\s*(\d+)", text)[1]) / 1024 for text in texts]
