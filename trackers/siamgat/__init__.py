"""SiamGAT (Guo et al., CVPR 2021)."""
