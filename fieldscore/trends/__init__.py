"""Measures over time, from dated results, routed batches and audits."""
