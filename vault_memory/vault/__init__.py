"""An open vault: its files, their history, and the indexes that follow them."""
