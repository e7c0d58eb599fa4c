import shutil

import pytest

from tests.intake.test_lms import collect
from tests.support import SUMMED, answered, configure, exported, status, submit, write, zipped


def students(course, assignment="mini"):
    return sorted(path.parent.name for path in (course / "submitted").glob(f"*/{assignment}"))


def test_a_plain_folder_in_every_layout(course, cli, tmp_path):
    work, folder = answered(course), tmp_path / "in"
    for name in ("007.ipynb", "mini_b2.ipynb", "c3/mini.ipynb", "d4/mini/mini.ipynb", ".DS_Store"):
        write(folder / name, work)
    write(folder / "Éa Ñuño.zip", zipped({"mini/mini.ipynb": work}))
    write(folder / "c3/.ipynb_checkpoints/mini-checkpoint.ipynb", answered(course, SUMMED))
    (folder / "e5.ipynb").symlink_to(course / "assignments/mini/mini.ipynb")
    assert "5 collected, 3 ignored, 0 needing" in cli("collect", "mini", "--from", folder)
    cli("grade", "mini")
    scores = {student: row["automatic"] for student, row in exported(cli).items()}
    assert scores == dict.fromkeys(["007", "b2", "c3", "d4", "ea-nuno"], "6")


def test_a_year_in_file_names_is_not_a_canvas_id(course, cli):
    collect(cli, course, {f"{name}_2027_03_lab.ipynb": answered(course) for name in "ab"})
    assert len(students(course)) == 2


def test_an_entry_of_nobody_waits_for_a_decision_which_is_remembered(course, cli):
    files = {"a.ipynb": answered(course), "mini.ipynb": answered(course, SUMMED), "notes.docx": "x"}
    assert "1 collected, 0 ignored, 2 needing a decision" in collect(cli, course, files, ok=False)
    assert list(status(cli)["undecided"]) == ["mini.ipynb", "notes.docx"]
    assert "no student 'b'" in collect(cli, course, files, "--assign", "mini.ipynb=b", ok=False)
    collect(cli, course, files, "--assign", "mini.ipynb=new:b", "--assign", "notes=ignore")
    assert "2 collected, 1 ignored, 0 needing" in collect(cli, course, files)
    assert (students(course), status(cli)["undecided"]) == (["a", "b"], {})


def test_two_files_of_one_student_under_different_names_are_both_seen(course, cli):
    cli("roster", write(course / "class.csv", "username,name\ns1,Only One\n"))
    collect(cli, course, {"s1.ipynb": answered(course), "Only One.ipynb": answered(course, SUMMED)})
    assert "s1: There are different versions" in cli("grade", "mini", ok=False)


def test_work_given_to_the_wrong_student_can_be_moved(course, cli):
    files = {"a.ipynb": answered(course), "typo.ipynb": answered(course, SUMMED)}
    collect(cli, course, files)
    cli("grade", "mini")
    collect(cli, course, files, "--assign", "typo=new:b")
    cli("grade", "mini")
    assert [row["automatic"] for row in exported(cli).values()] == ["6", "4"]


def test_one_student_stays_one_and_namesakes_are_never_merged(course, cli):
    shutil.copytree(course / "assignments/mini", course / "assignments/next")
    shutil.copy(course / "solutions/checks/mini.py", course / "solutions/checks/next.py")
    cli("release", "next")

    def download(*people):
        return {f"{person}_assignsubmission_file/mini.ipynb": answered(course) for person in people}

    collect(cli, course, download("Only One_1", "Same Name_2", "Same Name_3"))
    second = write(
        course.parent / "next.zip", zipped(download("Only One_3", "Same Name_8", "Same Name_9"))
    )
    printed = cli("collect", "next", "--from", second, ok=False)
    assert printed.count("may be from same-name or same-name-2") == 2
    assert students(course, "next") == ["only-one"]
    cli("collect", "next", "--from", second, "--assign", "Name_8=same-name-2")
    assert students(course, "next") == students(course) == ["only-one", "same-name", "same-name-2"]


@pytest.mark.parametrize(
    "name", ["../out.ipynb", "/tmp/out.ipynb", "a/../../out.ipynb", "..\\out.ipynb"]
)
def test_a_path_that_escapes_is_refused(course, cli, name):
    work = answered(course)
    printed = collect(
        cli, course, {name: work, "a.ipynb": work, "b.zip": zipped({name: work})}, ok=False
    )
    assert printed.count("leads outside") == 2
    assert not list(course.parent.rglob("out.ipynb"))
    assert "Not graded: b" in cli("grade", "mini", ok=False)
    assert status(cli)["unmarked"] == ["a"]


def test_archives_past_their_limits_are_refused(course, cli):
    configure(course, "c.Clusterlab.download_mb = 2", "c.Clusterlab.submission_mb = 1")
    assert "limit of 2 MB" in collect(cli, course, {"a.ipynb": bytes(3 * 2**20)}, ok=False)
    assert students(course) == []
    inner = zipped({"mini.ipynb": bytes(2 * 2**20)})
    assert "a.zip unpacks to over 1 MB" in collect(cli, course, {"a.zip": inner}, ok=False)
    assert "not a zip file" in cli("collect", "mini", "--from", "nbgrader_config.py", ok=False)


def test_a_student_cannot_bring_their_own_time(course, cli):
    own = zipped({"mini.ipynb": answered(course), "timestamp.txt": "2020-01-01 00:00:00 UTC"})
    collect(cli, course, {"aone_LATE_101_5001_work.zip": own})
    assert status(cli)["late"] == ["aone-101"] and not status(cli)["students"][0]["submitted"]


def test_work_put_in_by_hand_is_kept_when_a_download_replaces_it(course, cli):
    by_hand = submit(course, "a", SUMMED).read_bytes()
    collect(cli, course, {"a.ipynb": answered(course)})
    assert by_hand in [path.read_bytes() for path in (course / "attempts/a").rglob("*.ipynb")]


def test_the_exchange_follows_no_link_and_no_bad_name_stops_it(course, cli, tmp_path):
    configure(course, f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    inbound, when = tmp_path / "exchange/course/inbound", "2027-03-04 10:00:00.000001 UTC"
    write(inbound / f"fine+mini+{when}+x/mini.ipynb", answered(course))
    write(inbound / "odd+mini+never/mini.ipynb", answered(course))
    (inbound / f"folder+mini+{when}+x").symlink_to(course / "assignments/mini")
    (inbound / f"file+mini+{when}+x").mkdir()
    (inbound / f"file+mini+{when}+x/mini.ipynb").symlink_to(course / "assignments/mini/mini.ipynb")
    assert "2 collected, 3 ignored" in cli("collect", "mini")
    cli("grade", "mini", ok=False)
    assert (status(cli)["unmarked"], status(cli)["ungraded"]) == (["fine"], ["file"])
