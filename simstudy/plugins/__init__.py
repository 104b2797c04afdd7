"""Users' own code: importing it without a trace, sending it to workers, and knowing when it has changed."""
