"""The support bundle that `condorlake gather` writes."""
