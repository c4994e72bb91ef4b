"""Job event logs, in text, XML and JSON."""
