"""Summaries, sentences, plots and reports of binary fits."""
