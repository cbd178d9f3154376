"""The numbers that are computed from the table. Importing a measure's module is what makes it known."""

from . import accuracy, citations, confidence, expense, grounding, whole_rows

__all__ = ["accuracy", "citations", "confidence", "expense", "grounding", "whole_rows"]
