"""Topic segmentation: cut a document where its subject changes.

>>> import dsgseg
>>> text = "Bees make honey. Bees guard honey. Ships need sails. Ships lower sails."
>>> [s.text for s in dsgseg.Segmenter("lexical").segment(text, segments=2)]
['Bees make honey. Bees guard honey. ', 'Ships need sails. Ships lower sails.']
"""

from ._errors import DataError, Error, ModelError, Note, OptionError
from ._native import __version__
from ._research import Document, boundary_f1, boundary_similarity, load_corpus, pk, windowdiff
from ._results import Gap, Segment, Segments
from ._segmenter import Options, Segmenter, find_documents

__all__ = [
    "DataError",
    "Document",
    "Error",
    "Gap",
    "ModelError",
    "Note",
    "OptionError",
    "Options",
    "Segment",
    "Segmenter",
    "Segments",
    "__version__",
    "boundary_f1",
    "boundary_similarity",
    "find_documents",
    "load_corpus",
    "pk",
    "windowdiff",
]
