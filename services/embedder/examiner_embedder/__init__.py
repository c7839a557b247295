"""The embedder: trains and serves models."""
