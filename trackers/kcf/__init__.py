"""The kernelized correlation filter (Henriques et al., IEEE TPAMI 37, 2015)."""
