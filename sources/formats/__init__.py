"""The formats that records are read from and written in. One module a format."""
