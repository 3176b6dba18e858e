"""What a turn costs, beside two bots that keep no promises. docs/performance.md has the method and the figures."""
