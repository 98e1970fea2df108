"""Checking a transcript offline, with the same referee that the players used."""
