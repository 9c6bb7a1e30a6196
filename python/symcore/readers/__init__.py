"""Files and frames as corpora, tables and documents. Each format has a module, imported when a file needs it."""

from symcore.readers.corpora import read
from symcore.readers.documents import read_documents, read_table, read_text

__all__ = ["read", "read_documents", "read_table", "read_text"]
