"""Open a course from its `nbgrader_config.py`, without the cost of importing nbgrader."""

import contextlib
import difflib
import math
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader
from traitlets.utils.importstring import import_item

from autograder.course.routing import EXCHANGE_STEPS, ROUTING, write_routes
from autograder.model.errors import UserError
from autograder.model.limits import Limits

CONFIG = "nbgrader_config.py"
SPECIAL = re.compile(r"[\[*?%]")  # in a path, nbgrader takes these for a pattern or an address
CONFINEMENTS = {
    "auto": ("namespaces", "landlock", "user"),
    "namespaces": ("namespaces",),
    "landlock": ("landlock",),
    "user": ("user",),
}
SCALE_EXAMPLE = {"lowest": 1.0, "pass": 4.0, "highest": 7.0, "pass_percent": 60}
LIMITS = {field.name: field.default for field in fields(Limits)}
DEFAULTS: dict[str, Any] = {
    "seed": "",
    "timezone": "UTC",
    "late_share_per_day": 0.0,
    "late_grace_minutes": 0.0,
    "checks_per_day": 5,
    "practice_per_day": 30,
    "attempt_that_counts": "latest",
    "weights": {},
    "drop_lowest": 0,
    "scale": {},
    "download_mb": 4096,
    "confinement": "auto",
    "readable_paths": [],
    "extra_files": [],
    **LIMITS,
}


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config  # all of it, to hand to nbgrader
    seed: str
    timezone: ZoneInfo
    late_share_per_day: float
    late_grace_minutes: float
    checks_per_day: float
    practice_per_day: float
    attempt_that_counts: str
    weights: dict[str, float]
    drop_lowest: float
    scale: dict[str, float]
    plug_ins: dict[str, Any]  # an exchange plug-in's classes for the steps that are routed to us
    download_mb: float
    confinement: tuple[str, ...]
    readable_paths: tuple[str, ...]
    extra_files: tuple[str, ...]
    limits: Limits

    def step(self, name: str) -> Path:
        """The folder of an nbgrader step: source, release, submitted, autograded or feedback."""
        return self.root / str(self.config.CourseDirectory.get(f"{name}_directory", name))

    def student_folder(self, step: str, student: str, assignment_id: str) -> Path:
        return self.step(step) / student / assignment_id

    @property
    def state(self) -> Path:
        """What clusterlab keeps beside nbgrader's own files."""
        return self.root / ".clusterlab"

    @property
    def gradebook(self) -> Path:
        url = self.config.CourseDirectory.get("db_url") or "sqlite:///gradebook.db"
        return self.root / str(url).removeprefix("sqlite:///")

    @property
    def exchange(self) -> str:
        return str(self.config.Exchange.get("root", ""))

    @property
    def collect_plug_in(self) -> Any:
        return self.plug_ins.get("collect")

    def exchange_class(self, step: str) -> Any:
        """Return the class that does this step of the exchange: a plug-in's, or nbgrader's own."""
        chosen = self.plug_ins.get(step, f"nbgrader.exchange.default.{EXCHANGE_STEPS[step]}")
        try:
            return import_item(chosen) if isinstance(chosen, str) else chosen
        except ImportError as error:
            raise UserError(
                f"The exchange plug-in {chosen} cannot be loaded: {error}. "
                "Install it beside clusterlab."
            ) from error

    @property
    def has_exchange(self) -> bool:
        return bool(self.exchange or self.collect_plug_in)

    @property
    def zones(self) -> list[ZoneInfo]:
        """Those in which a submission's time may be written."""
        return [timezone_named(self.config.Exchange.get("timezone", "UTC")), self.timezone]

    def assignment_ids(self, step: str = "source") -> list[str]:
        found = {path.parent.name for path in self.step(step).glob("*/*.ipynb")}
        return sorted(name for name in found if not name.startswith("."))

    def assignments_in_use(self) -> list[str]:
        """Those that are released or have submissions, even if their release folder is gone."""
        return sorted(
            {*self.assignment_ids("release"), *filter(self.submitters, self.assignment_ids())}
        )

    def require(self, assignment_id: str, *, released: bool = True) -> str:
        """The id as the course spells it. Shells complete a folder's name with its slash."""
        known = self.assignment_ids()
        wanted = Path(assignment_id).name
        if wanted not in known:
            raise UserError(
                f"There is no assignment {assignment_id!r}. There are: {', '.join(known)}."
            )
        if released and wanted not in self.assignment_ids("release"):
            folder = self.shown(self.step("release") / wanted)
            state = f"has submissions, but {folder} is gone" if self.submitters(wanted) else ""
            raise UserError(
                f"{wanted} {state or 'is not released yet'}. Run `clusterlab release {wanted}`."
            )
        return wanted

    def submitters(self, assignment_id: str = ".") -> list[str]:
        """Without an id: of any assignment."""
        folders = self.step("submitted").glob("*")
        return sorted(
            folder.name
            for folder in folders
            if (folder / assignment_id).is_dir() or (folder / assignment_id).is_symlink()
        )

    def shown(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)


def find_course() -> Course:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / CONFIG).is_file():
            course = open_course(folder)
            with contextlib.suppress(OSError):  # a course that can only be read cannot be graded
                write_routes(course.root, course.config)
            return course
    raise UserError(
        f"This is not a course folder: it has no {CONFIG}. "
        "Change to one, or make one with `clusterlab init DIR`."
    )


def open_course(root: Path) -> Course:
    config, plug_ins = Config(), {}
    for folder in (*map(Path, reversed(jupyter_config_path())), root):
        for name, loader in ((CONFIG, PyFileConfigLoader), (ROUTING, JSONFileConfigLoader)):
            try:
                if (folder / name).is_file():
                    config.merge(loader(name, str(folder)).load_config())
            except Exception as error:
                raise UserError(f"{folder / name} cannot be read: {error}") from error
            for step in EXCHANGE_STEPS:
                chosen = config.ExchangeFactory.get(step)
                if chosen and not re.search(r"\b(autograder|nbgrader\.exchange)\.", str(chosen)):
                    plug_ins[step] = chosen
    for name in config.keys() - {"Clusterlab"}:
        if difflib.get_close_matches(name.casefold(), ["clusterlab"], cutoff=0.75):
            raise UserError(f"In {CONFIG}, c.{name} would be ignored. Write c.Clusterlab.")
    directory = config.CourseDirectory
    if not str(directory.get("db_url") or "sqlite:///").startswith("sqlite:///"):
        raise UserError(f"clusterlab needs an SQLite gradebook. Remove `db_url` from {CONFIG}.")
    if "directory_structure" in directory:
        raise UserError(f"clusterlab needs nbgrader's usual `directory_structure`: see {CONFIG}.")
    directory.root = str(root.resolve())
    settings = _checked(dict(config.Clusterlab))
    return Course(
        root=root.resolve(),
        config=config,
        seed=settings["seed"],
        timezone=timezone_named(settings["timezone"]),
        late_share_per_day=settings["late_share_per_day"],
        late_grace_minutes=settings["late_grace_minutes"],
        checks_per_day=settings["checks_per_day"],
        practice_per_day=settings["practice_per_day"],
        attempt_that_counts=settings["attempt_that_counts"],
        weights=dict(settings["weights"]),
        drop_lowest=settings["drop_lowest"],
        scale=dict(settings["scale"]),
        plug_ins=plug_ins,
        download_mb=settings["download_mb"],
        confinement=CONFINEMENTS[settings["confinement"]],
        readable_paths=tuple(str(root.resolve() / path) for path in settings["readable_paths"]),
        extra_files=tuple(map(str, settings["extra_files"])),
        limits=Limits(**{name: float(settings[name]) for name in LIMITS}),
    )


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    def refuse(name: str, rule: str) -> UserError:
        return UserError(f"In {CONFIG}, c.Clusterlab.{name} {rule}.")

    for name, value in given.items():
        if name not in DEFAULTS:
            nearest = difflib.get_close_matches(name, DEFAULTS, n=1, cutoff=0)[0]
            raise refuse(name, f"is not a setting. The nearest is {nearest}")
        if not isinstance(DEFAULTS[name], int | float):
            if not isinstance(value, type(DEFAULTS[name])):
                raise refuse(name, f"must be a {type(DEFAULTS[name]).__name__}")
        elif not isinstance(value, int | float) or not 0 <= value < math.inf:
            raise refuse(name, "must be a number, not below 0")
        elif name in LIMITS and value == 0:
            raise refuse(name, "must be above 0")
    settings = DEFAULTS | given
    if not settings["seed"]:
        raise refuse("seed", "is missing. Set it to any secret text, and then leave it alone")
    if settings["confinement"] not in CONFINEMENTS:
        raise refuse("confinement", f"must be one of {', '.join(CONFINEMENTS)}")
    if settings["attempt_that_counts"] not in ("latest", "best"):
        raise refuse("attempt_that_counts", 'must be "latest" or "best"')
    for name in ("weights", "scale"):
        if not all(
            isinstance(v, int | float) and 0 <= v < math.inf for v in settings[name].values()
        ):
            raise refuse(name, "must have a number, not below 0, for each name")
    if (scale := settings["scale"]) and not _is_a_scale(scale):
        raise refuse("scale", f"must be like {SCALE_EXAMPLE}, with the pass mark in between")
    for name in ("checks_per_day", "drop_lowest"):
        if settings[name] % 1:
            raise refuse(name, "must be a whole number")
    if settings["late_share_per_day"] > 1:
        raise refuse("late_share_per_day", "is a share from 0 to 1: write 0.1 for 10%")
    return settings


def _is_a_scale(scale: dict[str, float]) -> bool:
    if scale.keys() - {"decimals"} != SCALE_EXAMPLE.keys() or scale.get("decimals", 1) not in (
        0,
        1,
        2,
    ):
        return False
    is_between = (scale["pass"] - scale["lowest"]) * (scale["highest"] - scale["pass"]) > 0
    return is_between and 1 <= scale["pass_percent"] < 100


def timezone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        nearest = difflib.get_close_matches(name, sorted(available_timezones()), n=1, cutoff=0)[0]
        raise UserError(f"{name!r} is not a time zone. The nearest is {nearest!r}.") from None
