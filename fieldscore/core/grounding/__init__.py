"""Finding where a value occurs in a document."""
