"""Responses of document services, which give fields under their own names instead of a reply."""
