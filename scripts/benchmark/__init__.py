"""Measures the site in Chromium, side by side with the same lesson on plain wheels."""
