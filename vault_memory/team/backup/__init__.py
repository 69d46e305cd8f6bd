"""One archive of a vault, and the way back from it."""
