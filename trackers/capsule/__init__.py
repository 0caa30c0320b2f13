"""The spectral capsule tracker, `ours`."""
