"""What the web pages need of the archive, a page at a time."""
