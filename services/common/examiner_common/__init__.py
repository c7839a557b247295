"""What the gateway and the services share: settings, gRPC serving, jobs, the cache and the artifact store."""
