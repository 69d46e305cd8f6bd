"""Child vaults that are to be folded back into their parent."""
