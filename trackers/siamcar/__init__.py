"""SiamCAR (Guo et al., CVPR 2020)."""
