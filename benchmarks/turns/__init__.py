"""What a turn costs, beside two bots that keep no promises. docs/explanation/performance.md has the method."""
