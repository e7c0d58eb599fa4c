from dataclasses import dataclass

MB = 2**20


@dataclass(frozen=True)
class Limits:
    """What one submission may use. Each is a setting; docs/safety.md explains them."""

    cell_cpu_seconds: float = 60
    cell_wall_seconds: float = 300
    notebook_cpu_seconds: float = 400
    notebook_wall_seconds: float = 1500
    memory_mb: float = 4096
    processes: float = 64
    disk_mb: float = 256
    cell_output_mb: float = 4
    notebook_output_mb: float = 20
    submission_mb: float = 50
