"""The formats of decision records other than Kev's, which is the record type's own. One module a format."""
