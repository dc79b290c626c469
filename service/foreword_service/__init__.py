"""The gRPC server and its web page."""
