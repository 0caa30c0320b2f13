"""SiamBAN (Chen et al., CVPR 2020)."""
