"""A prediction, read into a table of answers from the schema alone."""
