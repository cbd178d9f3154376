"""Every shape of input, turned into cases and joined to their predictions."""
