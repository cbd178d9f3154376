"""The documents themselves, as pages of words with boxes. One module reads each format."""

from fieldscore.documents.file import DocumentFile
from fieldscore.documents.folder import DocumentFolder, open_batch, open_document, open_documents

__all__ = ["DocumentFile", "DocumentFolder", "open_batch", "open_document", "open_documents"]
