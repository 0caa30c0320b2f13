"""What TransT and FoBAF-T share: fusion, heads, tracking and training."""
