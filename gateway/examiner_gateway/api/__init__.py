"""The public services. gRPC and JSON share these handlers."""
