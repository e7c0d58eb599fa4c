import openpyxl
import pytest

from tests.support import exported, write

CLEAN = "Student ID,Name,Email\n00123,Éa Ñuño,ea@example.org\n00124,One Other,one@example.org\n"
EXPECTED = [("00123", "Éa Ñuño", "ea@example.org"), ("00124", "One Other", "one@example.org")]
FORMS = {
    "clean": CLEAN.encode(),
    "Excel in Spain": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "a title and empty rows": ("Class list, spring\n\n" + CLEAN.replace("\n", "\n,,\n")).encode(
        "utf-8-sig"
    ),
    "loud headers and spaces": CLEAN.replace(
        "Student ID,Name,Email", " STUDENT_ID , full name,E-mail"
    )
    .replace(",É", ", É")
    .encode(),
    "surname first": "sep=;\nid;name;email\n00123;Ñuño, Éa;ea@example.org\n00124;Other, One;one@example.org\n".encode(),
    "a footer": (CLEAN + "Total,2\nPrinted on 4 March\n").encode(),
    "ids from pandas": CLEAN.replace("00123", "00123.0").replace("00124", "'00124").encode(),
    "a repeated row": (CLEAN + CLEAN.splitlines()[1]).encode(),
}


def listed(cli):
    return [(row["student"], row["name"], row["email"]) for row in exported(cli).values()]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_class_and_again_adds_nobody(course, cli, form):
    path = write(course / "class.csv", FORMS[form])
    cli("roster", path)
    assert "Added 0 students; 2 already known" in cli("roster", path)
    assert listed(cli) == EXPECTED


def test_a_workbook_keeps_leading_zeros(course, cli):
    book = openpyxl.Workbook()
    for row in (["Class list"], [], ["ID", "Name", "Email"], EXPECTED[0], [124, *EXPECTED[1][1:]]):
        book.active.append(row)
    book.active["A5"].number_format = "00000"
    book.save(course / "class.xlsx")
    cli("roster", "class.xlsx")
    assert listed(cli) == EXPECTED


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "no header row"),
        ("a,b\n1,2\n", "no header row"),
        ("id,name\n", "lists no students"),
        ("id,name\n1,A One\n1,B Two\n", "have the same number, 1"),
        ("name\nA One\nA One\n", "need an id"),
        ("id,name\n1.23457E+11,A One\n", "rounded"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(range(256)), "Save it as CSV"),
    ],
)
def test_a_bad_list_is_refused_whole(course, cli, content, says):
    assert says in cli("roster", write(course / "class.csv", content), ok=False)
    assert listed(cli) == []


def test_names_stay_text_and_ids_stay_inside_the_course(course, cli):
    cli("roster", write(course / "class.csv", "username,name,email\n../../x,=1+1 Name,@SUM(A1)\n"))
    assert listed(cli) == [("x", "'=1+1 Name", "'@SUM(A1)")]


@pytest.mark.parametrize("title", ["#", "No.", "Number", "ID"])
def test_row_numbers_never_move_work_to_the_next_student(course, cli, title):
    def read(*names, ok=True):
        rows = [f"{number},{name}" for number, name in enumerate(names, 1)]
        return cli(
            "roster", write(course / "class.csv", "\n".join([f"{title},Name", *rows])), ok=ok
        )

    read("A One", "C Three")
    before = listed(cli)
    printed = read("A One", "B Two", "C Three", ok=title != "ID")
    assert set(before) <= set(listed(cli))
    assert ("2 is C Three, not B Two (line 3)" if title == "ID" else "Added 1 student") in printed


def test_of_two_columns_of_ids_the_one_that_counts_rows_is_left_out(course, cli):
    cli("roster", write(course / "class.csv", "ID,RUT,Name\n1,70,A One\n2,80,B Two\n"))
    assert [student for student, _, _ in listed(cli)] == ["70", "80"]


def test_a_changed_name_needs_a_decision_and_a_fuller_one_does_not(course, cli):
    cli("roster", write(course / "class.csv", CLEAN))
    cli("roster", write(course / "class.csv", CLEAN.replace("One Other", "One Middle Other")))
    path = write(course / "class.csv", CLEAN.replace("One Other", "One Married"))
    assert "--renamed 00124" in cli("roster", path, ok=False)
    cli("roster", path, "--renamed", "00124")
    assert listed(cli)[1][:2] == ("00124", "One Married")


@pytest.mark.parametrize(
    "text",
    [
        "RUT;Nombres;Apellido Paterno;Apellido Materno\n7;Éa Uno;Dos;Ñuño",
        "RUT,Ap. Materno,Ap. Paterno,Nombre\n7,Ñuño,Dos,Éa Uno",
        "RUT,Primer nombre,Segundo nombre,Primer apellido,Segundo apellido\n7,Éa,Uno,Dos,Ñuño",
    ],
)
def test_both_surnames_are_kept(course, cli, text):
    cli("roster", write(course / "class.csv", text))
    assert listed(cli) == [("7", "Éa Uno Dos Ñuño", "")]
