"""Trackers' result files, in whatever layout and form their authors left them."""
