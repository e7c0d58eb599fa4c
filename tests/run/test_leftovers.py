"""Code that ran on the student's own machine keeps its marks in the grader's kernel."""

import pytest

from tests.support import FULL, RIGHT, answered, assert_whole, credits


@pytest.mark.parametrize(
    "leftover",
    [
        "%pip install seaborn",
        "!pip install -q seaborn",
        "name = input('Your name?')",
        "import a_package_from_their_laptop",
        "import matplotlib; matplotlib.use('TkAgg')",
        "exit()",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "import os; os.chdir('/content/drive/MyDrive')",
        "%cd /content/drive/MyDrive",
        r"points = pd.read_csv(r'C:\Users\me\Downloads\points (1).csv')",
        "points = pd.read_csv('https://example.invalid/data/points.csv?raw=true')",
        "points = pd.read_csv(open('/home/me/points.csv'))",
        "import requests, io; points = pd.read_csv(io.StringIO(requests.get('https://example.invalid/points.csv').text))",
        "from urllib.request import urlretrieve; urlretrieve('https://example.invalid/points.csv', 'p.csv')",
    ],
)
def test_leftovers_do_not_stop_the_cell_they_are_in(template, grade, leftover):
    result = grade(answered(template, {"centre-answer": f"{leftover}\n{RIGHT['centre-answer']}"}))
    assert credits(result) == FULL and len(result.repairs) == 1


def test_the_usual_magics_work(template, grade):
    magics = [
        "%matplotlib widget",
        "%load_ext autoreload",
        "%autoreload 2",
        "%config InlineBackend.figure_format = 'svg'",
        "%timeit -n1 -r1 1 + 1",
        "%ls",
        "%pwd",
        "files = !ls",
        "len?",
        "help(len)",
        "import matplotlib.pyplot as plt; plt.ion(); plt.plot([1]); plt.savefig('a.png')",
    ]
    answers = {
        "centre-answer": "\n".join([*magics, RIGHT["centre-answer"]]),
        "double-answer": "%%time\n" + RIGHT["double-answer"],
        "offsets-answer": "%%capture\n" + RIGHT["offsets-answer"],
    }
    result = grade(answered(template, answers))
    assert_whole(result)
    assert "data:image/svg+xml" in str(result.notebooks)


@pytest.mark.parametrize(
    "change",
    [
        'table["x"].fillna(2, inplace=True)',
        "for name in table:\n    table[name].replace(np.nan, 2, inplace=True)",
        'table["x"][table.x.isna()] = 2',
        'def fill(t):\n    t["x"].iloc[0] = 2\nfill(table)',
    ],
)
def test_code_that_is_right_on_older_libraries_keeps_its_marks(template, grade, change):
    code = f"""import numpy as np
table = pd.DataFrame({{"x": [np.nan, 5]}})
{change}
table[table.x > 2].fillna(0, inplace=True)
nested = {{"a": [0, 0]}}
nested["a"][1] = 1
assert not any(map(np.iscomplexobj, [*np.linalg.eig(np.eye(2)), np.linalg.eigvals(np.eye(2))]))
assert np.iscomplexobj(np.linalg.eig([[0, 1], [-1, 0]]).eigenvalues)
centre = points["x"].mean() + table.x[0] - 2 * nested["a"][1]"""
    result = grade(answered(template, {"centre-answer": code}))
    assert credits(result) == FULL and "before pandas 3" in result.repairs[0]
