"""Running, storing and scoring trackers."""
