"""Trackers built on SAM 2.1 (Ravi et al., ICLR 2025)."""
