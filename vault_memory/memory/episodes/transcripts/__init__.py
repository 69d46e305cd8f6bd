"""Reading the transcripts of coding agents. Their formats are internal and change, so what is unknown is skipped."""
