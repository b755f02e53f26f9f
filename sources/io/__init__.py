"""Files in and out: readers, atomic output, format versions and downloads."""
