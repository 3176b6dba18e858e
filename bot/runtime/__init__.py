"""The running process: wiring, start and stop, runners, the sweep, the HTTP servers and metrics."""
