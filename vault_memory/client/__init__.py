"""Finding or starting a vault's owner and talking to it. Quick to import."""
