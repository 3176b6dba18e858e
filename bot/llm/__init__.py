"""Every model behind one interface, whatever its provider and whether or not it can call tools."""
