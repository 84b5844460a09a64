"""Summaries, sentences, plots and reports of conditional fits."""
