"""Running trackers: each in a process of its own, on one machine or many, resumable at any point."""
