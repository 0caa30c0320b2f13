"""STARK (Yan et al., ICCV 2021)."""
