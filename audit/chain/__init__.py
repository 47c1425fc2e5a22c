"""A casino as a chain of logs: finding them, putting them in order, and what is missing between them."""
