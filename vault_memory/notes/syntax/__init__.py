"""Obsidian's Markdown as markdown-it rules, shared by scanning and rendering so that both read a note alike.

markdown-it gives lines but no columns. These rules add them: a block's `inline` token has its offset in
`meta["at"]` and a content as long as its source, so a position in the content is a position in the note.
"""
