"""Changing the vault's files. Features draft change sets, and one committer carries them out."""
