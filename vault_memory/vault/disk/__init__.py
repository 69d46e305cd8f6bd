"""The vault's folder: its names, its files, and the calls that read and change them."""
