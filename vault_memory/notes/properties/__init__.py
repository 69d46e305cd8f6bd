"""Reading and rewriting a note's frontmatter, byte for byte."""
