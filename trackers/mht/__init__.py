"""The material-based hyperspectral tracker (Xiong, Zhou and Qian, IEEE TIP 29, 2020)."""
