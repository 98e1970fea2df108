"""Turning views and events into plain sentences, for the terminal and the page alike.

Each function is given the reader's `Language`, and chooses among the keys of its catalogue.
"""
