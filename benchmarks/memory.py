"""The memory of processes, from Linux's /proc."""

from pathlib import Path


def megabytes(measure: str, pid: int | str = "self") -> float:
    """`measure` is VmRSS for what is resident now, or VmHWM for its peak."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{measure}:")[1].split()[0]) / 1024


def children(pid: int) -> list[int]:
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
