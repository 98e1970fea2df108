"""Arguments, and the one place that turns errors into messages."""
