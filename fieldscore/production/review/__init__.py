"""The review sheet: writing it, and reading what a person put in it."""
