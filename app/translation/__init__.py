"""Finds the words in the sources, and puts a translation in their place before a build."""
