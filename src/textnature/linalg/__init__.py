"""Operations on vectors and distance matrices."""
