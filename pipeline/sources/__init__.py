"""Find inputs, know how far each has been read, and talk to daemons."""
