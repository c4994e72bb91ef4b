"""Take the lakes of other machines as sources."""
