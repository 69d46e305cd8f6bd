"""The operations that change one note: write, edit, save, move, delete, restore, and the editor's drafts."""
