"""What the page, `attention` and metrics.prom share, so that the three always agree."""
