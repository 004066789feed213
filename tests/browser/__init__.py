"""A package, so that one browser can serve all of these tests and then be closed."""
