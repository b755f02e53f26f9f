"""One small module a command: it runs the logic, and has `report` write the pages."""
