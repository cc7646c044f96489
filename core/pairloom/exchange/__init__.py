"""Handing results over and taking pairs in: constraint files, labelled rows and the report."""
