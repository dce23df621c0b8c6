"""Classify advertisers into verticals from their keyword spend.

result = classify("spend/", "labels.csv")
result.table  # advertiser, vertical, confidence, and the keywords behind each
"""

from textattr.verticals.classifying import classify, keyword_categories
from textattr.verticals.columns import Reading
from textattr.verticals.evaluation import Evaluation
from textattr.verticals.grid import study_grid
from textattr.verticals.result import Classification
from textattr.verticals.sample import sample_files

__all__ = [
    "Classification",
    "Evaluation",
    "Reading",
    "classify",
    "keyword_categories",
    "sample_files",
    "study_grid",
]
