"""From a built wheel, outside the checkout. The libraries are this environment's, to save time."""

import csv
import os
import shutil
import site
import sys
import venv
import zipfile

import pytest

from tests.support import ENV, ROOT, configure, exported, shell, submit, write


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    shell(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", ROOT)
    [wheel] = (folder / "dist").glob("*.whl")
    venv.create(folder / "env", symlinks=True)
    python = folder / "env/bin/python"
    shell(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    [packages] = folder.glob("env/lib/*/site-packages")
    write(packages / "libraries.pth", "\n".join(site.getsitepackages()))
    return folder, wheel, packages


@pytest.mark.slow
def test_the_demo_runs(installed, tmp_path):
    folder, wheel, _ = installed
    tops = {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"autograder"}
    printed = shell(folder / "env/bin/clusterlab", "demo", cwd=tmp_path)
    assert (tmp_path / printed.split()[-1]).read_text().count("class report") == 2
    with (tmp_path / "clusterlab-demo/grades-household-exercises.csv").open() as file:
        shares = [float(row["total"]) / float(row["out_of"]) for row in csv.DictReader(file)]
    assert shares[:4] == [1] * 4 and all(0 < share < 1 for share in shares[4:11])
    assert shares[11:] == [0]


@pytest.mark.parametrize("mode", ["namespaces", "landlock"])
def test_an_ordinary_user_is_confined_and_the_installed_template_is_hidden(
    installed, course, cli, tmp_path, mode
):
    folder, _, packages = installed
    secrets = [packages / "autograder/template/solutions/reference/pca.py", course / "gradebook.db"]
    assert all(path.is_file() for path in secrets)
    submit(course, "honest")
    for number, path in enumerate(secrets):
        submit(course, f"reader{number}", {"centre-answer": f"centre = open('{path}') and 35.5"})
    configure(course, f"c.Clusterlab.confinement = '{mode}'")
    command = [folder / "env/bin/clusterlab", "grade", "mini"]
    if os.getuid() == 0:
        for path in (tmp_path, *tmp_path.rglob("*")):
            shutil.chown(path, 65534, 65534)
        folder.chmod(0o755)
        command = [sys.executable, ROOT / "tests/as_nobody.py", folder, tmp_path, "--", *command]
    assert f"confined with {mode}" in shell(*command, cwd=course, env=ENV | {"HOME": str(tmp_path)})
    assert [row["automatic"] for row in exported(cli).values()] == ["6", "4", "4"]
