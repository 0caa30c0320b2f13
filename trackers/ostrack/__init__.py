"""OSTrack-256 (Ye et al., ECCV 2022)."""
