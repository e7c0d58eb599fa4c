"""Everything a check is written with. docs/writing-checks.md is the guide."""

from autograder.checks import maths, mistakes
from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Marks, Options
from autograder.checks.caching import once
from autograder.checks.comparers import (
    Array,
    Labels,
    close,
    expect,
    match_columns,
    match_rows,
    same_columns,
    same_partition,
    same_rows,
    within,
)
from autograder.checks.failures import Blocked, Mistake, NotAttempted, Wrong
from autograder.checks.forms import Form, Like
from autograder.checks.graph import Column, Either, File, Given, Value
from autograder.checks.kinds.charts import BarPlot, CurvePlot, Dendrogram
from autograder.checks.kinds.choices import Choice, Rows
from autograder.checks.kinds.components import Loadings, Scores, VarianceShares
from autograder.checks.kinds.functions import Function
from autograder.checks.kinds.kmeans import KMeansLabels, KMeansRuns
from autograder.checks.kinds.maps import AreaMap
from autograder.checks.kinds.partitions import DBSCANLabels, Groups, Partition, Tree
from autograder.checks.kinds.profile_plots import Heatmap, RadarChart
from autograder.checks.kinds.profiles import Profile, ProfileFunction
from autograder.checks.kinds.quantities import Number, Table
from autograder.checks.kinds.scaling import Features, Percentages, ZScores
from autograder.checks.kinds.scatter import PairPlot, ScatterPlot
from autograder.checks.kinds.scores_plot import ScoresPlot
from autograder.checks.kinds.summaries import (
    AdjustedRand,
    ClusterCounts,
    CrossTable,
    Inertias,
    Silhouettes,
)
from autograder.checks.numeric import Numeric
from autograder.checks.panels import Plot
from autograder.checks.student import Student
from autograder.checks.trial import Trial
from autograder.checks.variation import Drawn, Figures, Keeps, Sampled
from autograder.checks.verdicts import check

# isort: split
# These kinds are written with the names above, as an author's own would be.
from autograder.checks.kinds.biplot import Biplot
from autograder.checks.kinds.mixtures import BICs, MixtureLabels, Responsibilities

__all__ = [
    "AdjustedRand", "Answer", "AreaMap", "Array", "Asked", "BICs", "BarPlot", "Biplot", "Blocked",
    "Choice", "ClusterCounts", "Column", "CrossTable", "CurvePlot", "DBSCANLabels", "Dendrogram",
    "Drawn", "Either", "Features", "Figures", "File", "Form", "Function", "Given", "Groups",
    "Heatmap", "Inertias", "KMeansLabels", "KMeansRuns", "Keeps", "Labels", "Like", "Loadings",
    "Marks", "Mistake", "MixtureLabels", "NotAttempted", "Number", "Numeric", "Options", "PairPlot",
    "Partition", "Percentages", "Plot", "Profile", "ProfileFunction", "RadarChart",
    "Responsibilities", "Rows", "Sampled", "ScatterPlot", "Scores", "ScoresPlot", "Silhouettes",
    "Student", "Table", "Tree", "Trial", "Value", "VarianceShares", "Wrong", "ZScores", "check",
    "close", "expect", "match_columns", "match_rows", "maths", "mistakes", "once", "same_columns",
    "same_partition", "same_rows", "within",
]  # fmt: skip
