"""Turn the bytes of HTCondor's files into Arrow tables. Nothing here opens a file or keeps state."""
