"""Self-hosted predictive text."""
