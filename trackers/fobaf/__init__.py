"""FoBAF-T: TransT with fractional-order attention and bidirectional fusion."""
