"""TransT (Chen et al., CVPR 2021)."""
