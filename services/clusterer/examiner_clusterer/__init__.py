"""The clusterer: distances and clusterings."""
