"""The page on which people answer a job's questions, and its server."""

from fieldscore.labelling.page.server import serve

__all__ = ["serve"]
