"""One module a family, each with a `FAMILY` and, beside it, a TOML file of its vocabulary."""
