"""The graph that records make, before it is written in any format."""
