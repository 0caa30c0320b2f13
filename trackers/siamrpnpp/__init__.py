"""SiamRPN++ (Li et al., CVPR 2019)."""
