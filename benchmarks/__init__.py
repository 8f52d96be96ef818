"""podom beside its peers: `make bench`."""
