"""The policy file, and what it asks of a call. Nothing here touches the store, the clock or the network."""
