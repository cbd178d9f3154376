"""Tables in memory: DataFrames, Arrow, and the batches that `evaluate` keeps."""
