"""What can truly be said of a table. The assignments that `new` writes import it for variants."""

from autograder.describing.analysis import Study
from autograder.describing.premises import has_what_is_asked
from autograder.describing.sentences import sentences

__all__ = ["Study", "has_what_is_asked", "sentences"]
