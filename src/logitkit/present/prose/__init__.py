"""Sentences on a fit of any family: what to compare, the findings, and the methods."""
