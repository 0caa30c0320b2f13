"""One training loop for every trainable tracker."""
