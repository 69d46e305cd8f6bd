"""The operations that find notes: search, listings, the map, properties and names."""
