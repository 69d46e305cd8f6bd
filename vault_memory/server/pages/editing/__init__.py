"""The pages that change notes: the editor and its drafts, conflicts, moving, deleting and renaming."""
