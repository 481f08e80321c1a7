"""Ways to tell how far apart two texts are."""
