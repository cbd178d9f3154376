"""Results that can be shared, and the board that ranks them. docs/baselines.md describes both."""
