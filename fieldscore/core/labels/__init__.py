"""Cases and their gold, whole or sampled."""
