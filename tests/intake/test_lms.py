"""Each LMS, from its download to its upload. All names are synthetic."""

import codecs
import csv
import io
import re
import zipfile

import nbformat
import pytest

from tests.support import RIGHT, SUMMED, answered, configure, snapshot, status, write, zipped

NO_PROSE = {name: text for name, text in RIGHT.items() if name != "why"}


@pytest.fixture
def right(course):
    return answered(course, base=NO_PROSE)  # 6 of 10, with nothing to mark


@pytest.fixture
def summed(course):
    return answered(course, SUMMED, base=NO_PROSE)  # 4 of 10


def collect(cli, course, files, *more, ok=True, date=None):
    download = write(course.parent / "download.zip", zipped(files, date))
    return cli("collect", "mini", "--from", download, *more, ok=ok)


def fill(cli, course, name, content, *more):
    cli("grade", "mini")
    path = write(course.parent / name, content)
    printed = cli("export", "mini", "--into", path, *more)
    return path.with_stem(f"{path.stem}-mini-filled").read_bytes(), printed


def packed(cli, course):
    cli("feedback", "mini", "--zip", "back.zip")
    with zipfile.ZipFile(course / "back.zip") as archive:
        return sorted(archive.namelist())


CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (71),Mini (72),Current Score\n"
    ",,,,,Manual Posting,,\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\n"
    '"Ñuño, Éa",101,00101,e_nuno,A,4.50,{},90\n'
    '"Same, Name",102,00102,same1,A,,{},\n'
    '"Same, Name",103,00103,same2,B,=1+1,{},\n'
    '"Absent, One",104,00104,absent,B,,{},\n'
    '"Excused, One",105,00105,excused,B,,EX,\n'
    '"Student, Test",999,,f00,B,,,\n'
)


def canvas_upload(*grades):
    """Without the columns of other grades."""
    rows = [row[:5] + row[6:7] for row in csv.reader(io.StringIO(CANVAS.format(*grades)))]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("with_roster", [False, True])
def test_canvas(course, cli, right, summed, with_roster):
    configure(course, "c.Clusterlab.late_share_per_day = 0.5")
    blank = CANVAS.format("", "", "", "")
    if with_roster:
        cli("roster", write(course.parent / "roster.csv", blank))
    files = {
        "ñuño_éa_2_101_5001_mini.ipynb": summed,
        "ñuño_éa_2_101_5009_mini-1.ipynb": right,
        "samename_LATE_102_5002_2027_03_my work.ipynb": right,
        "samename_103_5003_work.zip": zipped(
            {"lab/mini.ipynb": summed, "__MACOSX/._mini.ipynb": "x"}
        ),
        "excusedone_105_5005_mini.ipynb": right,
        "stranger_106_5006_mini.ipynb": right,
    }
    assert "no submission times, so Canvas's late marks are used" in collect(cli, course, files)
    cli("release", "mini", "--due", "2020-03-04")
    cli("received", "mini", "same1" if with_roster else "samename-102", "2020-03-05 09:00")
    filled, printed = fill(cli, course, "grades.csv", blank)
    assert filled.decode() == canvas_upload("12.00", "6.00", "8.00", "")
    assert "is not in the file: stranger-106" in printed
    assert (
        "absent (missing)" if with_roster else "no student here: One Absent (line 7)"
    ) in printed
    assert packed(cli, course)[1:3] == [
        "samename_102_5002_feedback.ipynb",
        "samename_103_5003_feedback.zip",
    ]
    assert packed(cli, course)[-1] == "ñuño-éa-2_101_5009_feedback.ipynb"
    with zipfile.ZipFile(course / "back.zip") as archive:
        returned = nbformat.reads(archive.read("samename_102_5002_feedback.ipynb").decode(), 4)
        inner = zipfile.ZipFile(io.BytesIO(archive.read("samename_103_5003_feedback.zip")))
    nbformat.validate(returned)
    assert "3 out of 10" in re.sub("<.*?>", "", returned.cells[0].source)
    assert RIGHT["centre-answer"] in [cell.source for cell in returned.cells]
    assert "hidden_check" not in str(returned) and b"Sum for mean" in inner.read("feedback.html")
    assert len(list((course / "attempts").glob("*/mini/*"))) == 6


MOODLE = (
    '\ufeffIdentificador,"Nombre completo","Dirección de correo",Estado,Calificación,'
    '"Calificación máxima","La calificación puede ser cambiada","Última modificación (entrega)",'
    '"Última modificación (calificación)","Comentarios de retroalimentación"\n'
    '"Participante 11","Éa Ñuño",ea@example.org,Enviado,{},"7,50",Sí,"lunes, 1 de marzo",-,\n'
    '"Participante 12","Same Name",one@example.org,Enviado,{},"7,50",Sí,-,-,"Bien, sigue"\n'
    '"Participante 13","Same Name",two@example.org,Enviado,{},"7,50",Sí,-,-,\n'
    '"Participante 14","Under_score Name",u@example.org,Enviado,{},"7,50",Sí,-,-,\n'
    '"Participante 15","Absent One",a@example.org,"Sin entrega",{},"7,50",Sí,-,-,\n'
)


@pytest.mark.parametrize("form", ["_file/", "_file_/", "_file_"])
def test_moodle_in_spanish(course, cli, right, summed, form):
    def entry(person, file="mini.ipynb"):
        return f"{person}_assignsubmission{form}{file}"

    first = {
        entry("Éa Ñuño_11"): summed,
        entry("Same Name_12"): right,
        entry("Same Name_13", "my_work.ipynb"): summed,
        entry("Under_score Name_14"): right,
    }
    assert "4 students" in collect(cli, course, first, date=(2027, 3, 1))
    second = first | {entry("Éa Ñuño_11"): right}
    assert "1 with something new" in collect(cli, course, second, date=(2027, 3, 9))
    assert "0 with something new" in collect(cli, course, first)
    blank = MOODLE.format(*[""] * 5)
    cli("roster", write(course.parent / "worksheet.csv", blank))
    filled, _ = fill(cli, course, "worksheet.csv", blank, "--missing-as-zero")
    expected = MOODLE.format('"4,50"', '"4,50"', '"3,00"', '"4,50"', '"0,00"')
    assert filled.startswith(codecs.BOM_UTF8)
    assert list(csv.reader(io.StringIO(filled.decode()[1:]))) == list(
        csv.reader(io.StringIO(expected[1:]))
    )
    assert packed(cli, course)[-2:] == [
        "Under score Name_14_assignsubmission_file_/feedback.html",
        "Éa Ñuño_11_assignsubmission_file_/feedback.html",
    ]


BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 30] |1"\t'
    '"Mini [Total Pts: 20 Score] |9042"\r\n'
    '"Ñuño"\t"Éa"\t"e_nuno"\t"00101"\t""\t"{}"\r\n'
    '"Other"\t"One"\t"e_other"\t"00102"\t""\t"{}"\r\n'
    '"Third"\t"One"\t"e_third"\t"00103"\t""\t"{}"\r\n'
)


@pytest.mark.parametrize("known_by", ["receipts", "roster"])
def test_blackboard(course, cli, right, summed, known_by):
    configure(course, "c.Clusterlab.late_share_per_day = 0.25")
    cli("release", "mini", "--due", "2027-03-04 17:00")
    rerun = right | {"metadata": right["metadata"] | {"saved": "again"}}
    attempts = [
        ("e_nuno", "04-09-00-00", right),
        ("e_nuno", "09-09-00-00", rerun),
        ("e_other", "04-17-30-00", right),
        ("e_other", "03-09-00-00", summed),
        ("e_third", "04-16-30-00", summed),
    ]
    files, blank = {}, BLACKBOARD.format(*["Needs Grading"] * 3).encode("utf-16")
    for login, time, work in attempts:
        stem = f"Mini_lab 1_{login}_attempt_2027-03-{time}"
        files[f"{stem}_my_mini.ipynb"] = work
        if known_by == "receipts":
            files[f"{stem}.txt"] = f"Name: Some One ({login})\nAssignment: Mini_lab 1\n"
    if known_by == "roster":
        cli("roster", write(course.parent / "roster.xls", blank))
    collect(cli, course, files)
    filled, _ = fill(cli, course, "gc.xls", blank)
    expected = BLACKBOARD.replace('"Total [Total Pts: up to 30] |1"\t', "").replace('""\t', "")
    assert filled == expected.format("12.00", "9.00", "8.00").encode("utf-16")
    assert status(cli)["late"] == ["e_other"]
    assert packed(cli, course)[0] == "e_nuno/mini.html"


BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,"
    "Mini Points Grade <Numeric MaxPoints:100 Weight:5>,End-of-Line Indicator\r\n"
    "#00101,#e_nuno,Ñuño-Paz,Éa,{},#\r\n"
    "#00102,#o2,Other,One,{},#\r\n"
)


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize("login", ["", "e_nuno ", "e_nuno - "])
def test_brightspace(course, cli, right, summed, joint, login):
    files = {
        f"501-77 - {login}Éa Ñuño-Paz - Mar 4, 2027 935 PM{joint}mini.ipynb": right,
        f"501-77 - {login}Éa Ñuño-Paz - Mar 4, 2027 1135 AM{joint}mini.ipynb": summed,
        f"502-77 - One Other - Mar 4, 2027 1205 AM{joint}my - work.ipynb": summed,
        "index.html": "<html>",
    }
    assert "3 collected, 1 ignored, 0 needing" in collect(cli, course, files)
    filled, _ = fill(cli, course, "grades.csv", BRIGHTSPACE.format("", "").encode("cp1252"))
    assert filled.decode().splitlines()[1:] == ["#00101,#e_nuno,60.00,#", "#00102,#o2,40.00,#"]
    times = [student["submitted"] for student in status(cli)["students"]]
    assert times == ["2027-03-04T21:35:00+01:00", "2027-03-04T00:05:00+01:00"]


def test_collecting_again_changes_nothing(course, cli, right):
    files = {"wrapper/aone_101_5001_mini.ipynb": right, "wrapper/btwo_102_5002_mini.ipynb": right}
    assert "From Canvas" in collect(cli, course, files)
    cli("grade", "mini")
    before = snapshot(course / "submitted"), snapshot(course / "attempts"), status(cli)
    assert "0 with something new" in collect(cli, course, files)
    assert (snapshot(course / "submitted"), snapshot(course / "attempts"), status(cli)) == before


def test_identical_work_sent_again_to_canvas_is_not_late(course, cli, right, summed):
    collect(cli, course, {"aone_101_5001_mini.ipynb": right, "btwo_102_5002_mini.ipynb": summed})
    collect(
        cli,
        course,
        {"aone_LATE_101_5003_mini-1.ipynb": right, "btwo_LATE_102_5004_mini-1.ipynb": right},
    )
    assert status(cli)["late"] == ["btwo-102"]


def test_a_doubtful_grade_column_is_never_guessed(course, cli, right):
    collect(cli, course, {"samename_102_5002_mini.ipynb": right})
    cli("grade", "mini")
    path = write(course.parent / "grades.csv", CANVAS.format(*[""] * 4).replace("Mini", "Lab"))
    assert "Essay (71)\n  Lab (72)" in cli("export", "mini", "--into", path, ok=False)
    assert "scaled from 10 to 20" in cli("export", "mini", "--into", path, "--column", "lab")
    assert "never changed" in cli("export", "mini", "--into", path, "--output", path, ok=False)
    assert "not a feedback zip" in cli("feedback", "mini", "--zip", "../download.zip", ok=False)
