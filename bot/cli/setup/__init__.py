"""The parts of `countersign init` and `countersign doctor`."""
