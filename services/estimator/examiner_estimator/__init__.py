"""The estimator: samples, estimates and verdicts. It keeps no state."""
