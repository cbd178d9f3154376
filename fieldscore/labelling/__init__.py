"""Asking a person: which questions, in what order, and the page on which they are answered."""
