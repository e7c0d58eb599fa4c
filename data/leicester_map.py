"""The outlines of Leicester's output areas, made small enough to draw with matplotlib alone."""

import io
import zipfile

import numpy as np
import pandas as pd

from autograder.dataset import SYNTHETIC_PREFIX, Dataset

# Metres by which a simplified outline may stray. A map of the city has about 15 to a pixel.
TOLERANCE = 6
ORIGIN = (450_000, 295_000)  # on the British National Grid, south-west of the city
TILE = 330  # metres between the centres of the synthetic areas


def from_shapefile(archive: zipfile.ZipFile) -> pd.DataFrame:
    import shapefile

    def part(suffix: str) -> io.BytesIO:
        [name] = (n for n in archive.namelist() if n.lower().endswith(suffix) and "._" not in n)
        return io.BytesIO(archive.read(name))

    rows = []
    for area in shapefile.Reader(shp=part(".shp"), dbf=part(".dbf")).iterShapeRecords():
        assert area.shape and area.record
        rings = np.split(np.array(area.shape.points) - ORIGIN, list(area.shape.parts)[1:])
        # A hole runs the other way round, so it stays empty when it is joined to the outline.
        outline = np.concatenate([simplified(ring) for ring in rings])
        rows.append((area.record["oa_code"], round(hectares(rings), 1), as_text(outline)))
    return pd.DataFrame(sorted(rows), columns=["OA11CD", "hectares", "outline"])


def simplified(line: np.ndarray) -> np.ndarray:
    """Douglas and Peucker's method: keep the point that strays most, and repeat on each side."""
    offsets, chord = line - line[0], line[-1] - line[0]
    along = np.clip(offsets @ chord / max(chord @ chord, 1e-9), 0, 1)
    strays = np.linalg.norm(offsets - np.outer(along, chord), axis=1)
    if strays[at := strays.argmax()] <= TOLERANCE:
        return line[[0, -1]]
    return np.concatenate([simplified(line[: at + 1])[:-1], simplified(line[at:])])


def hectares(rings: list[np.ndarray]) -> float:
    twice = sum(ring[:-1, 0] @ ring[1:, 1] - ring[1:, 0] @ ring[:-1, 1] for ring in rings)
    return float(abs(twice) / 20_000)


def as_text(outline: np.ndarray) -> str:
    return " ".join(map(str, outline.round().astype(int).ravel()))


def stand_in(areas: pd.DataFrame) -> pd.DataFrame:
    """An invented city of bent hexagons, with flats towards the middle and houses outside."""
    rng, reach = np.random.default_rng(0), int(len(areas) ** 0.5) + 1
    steps = np.arange(-reach, reach + 1)
    centres = (TILE * (steps[:, None] + steps * np.exp(1j * np.pi / 3))).ravel()
    centres = centres[np.argsort(np.abs(centres).round(3), kind="stable")[: len(areas)]]
    outwards = np.abs(centres) * (1 + 0.3 * np.sin(3 * np.angle(centres)))
    homes = areas[["u086", "u087", "u088", "u089"]].to_numpy(float)
    suburban = homes @ [3, 2, 1, 0] / homes.sum(axis=1).clip(1) + rng.normal(0, 0.3, len(areas))
    placed = centres[np.argsort(outwards, kind="stable")][suburban.argsort().argsort()]
    corners = placed[:, None] + TILE / 3**0.5 * np.exp(1j * np.pi * (np.arange(7) / 3 + 1 / 6))
    bent = corners + 70 * (np.sin(corners.imag / 290) + 1j * np.sin(corners.real / 370))
    outlines = np.stack([bent.real, bent.imag], axis=2) + TILE * reach
    return pd.DataFrame(
        {
            "OA11CD": areas["OA11CD"],
            "hectares": [round(hectares([outline]), 1) for outline in outlines],
            "outline": [as_text(outline) for outline in outlines],
            "source": f"{SYNTHETIC_PREFIX}outline",
        }
    )


DATASET = Dataset(
    filename="leicester_outlines.csv",
    title="outlines of Leicester's output areas",
    credit=(
        "CDRC 2011 OAC Geodata Pack by the ESRC Consumer Data Research Centre; Contains National "
        "Statistics data Crown copyright and database right 2015; Contains Ordnance Survey data "
        "Crown copyright and database right 2015. Open Government Licence v3.0; simplified"
    ),
    url=(
        "https://raw.githubusercontent.com/sdesabbata/granolarr/"
        "943cea1221a62cd47f2cf2277591f7fa094130a6/data/e06000016.zip"
    ),
    id_column="OA11CD",
    rows=969,
    totals={"hectares": 7330.9},
    stand_in=stand_in,
    other_columns=("outline",),
    belongs_to="2011_OAC_Raw_uVariables_Leicester.csv",
    from_zip=from_shapefile,
)
