"""What TransT and FoBAF-T share: crops, attention, heads, tracking and training."""
