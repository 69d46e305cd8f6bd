"""Which note is which, every version of each, and the journal of who changed what."""
