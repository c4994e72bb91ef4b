"""Bytes to Arrow. Nothing here opens a file or keeps state."""
