"""The search engines, the query language and ranking. Notes are known here only by number."""
