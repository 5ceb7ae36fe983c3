"""The servers. Their commands and routes are public; every module here is private."""
