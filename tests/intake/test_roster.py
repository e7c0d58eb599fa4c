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
